"""Real worker processes and a real Dask cluster, on this computer."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import psutil
import pytest

import explorer as ex
from explorer.cli import main
from explorer.stats.progress import Cancelled, listening
from explorer.stats.studies.batches import run_batch
from explorer.stats.studies.ledger import Ledger
from explorer.stats.studies.running import fill_here
from tests.browser import Visitor, free_port, serving

pytestmark = pytest.mark.skipif(joblib.cpu_count() < 2, reason="One core gets no workers.")


def slow_study(pause=0.005):
    def where(seed, k):
        time.sleep(pause)
        return {"process": os.getpid(), "draw": np.random.default_rng(seed).random() / k}

    return ex.study(where, grid={"k": [1, 0, 2]})


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_numbers_are_the_same_for_any_number_of_workers():
    for name in ("rate", "priors"):
        alone, pooled = (ex.study(name).run(replicates=4, workers=workers) for workers in (1, None))
        np.testing.assert_array_equal(pooled.values, alone.values)
        np.testing.assert_array_equal(ex.study(name).run(replicates=4, workers=2).values, alone.values)


@pytest.mark.parametrize(("seconds_each", "finished_here"), [(0.001, True), (0.2, False)])
def test_only_a_long_study_is_left_to_workers(seconds_each, finished_here, monkeypatch):
    def timed(replicate, calls):
        return [{"value": 1.0}] * len(calls), seconds_each * len(calls)

    monkeypatch.setattr("explorer.stats.studies.running.run_batch", timed)
    fill_here(ex.study("rate").design, ledger := Ledger(6), 600, lambda: None, seconds=2)
    assert ledger.entered == (600 if finished_here else 2)


def test_a_script_shares_a_built_in_study_with_its_workers_and_a_server_s_thread_does_not(monkeypatch):
    calls_here = []

    def noted(replicate, calls):
        calls_here.extend(calls)  # a worker fills its own copy
        return run_batch(replicate, calls)

    def run():
        return ex.study("priors").run(replicates=4, workers=2)

    monkeypatch.setattr("explorer.stats.studies.running.run_batch", noted)
    with ThreadPoolExecutor(1) as threads:
        in_thread = threads.submit(run).result()
    assert os.getpid() not in slow_study().run(replicates=3, workers=2).table["value"]
    assert not calls_here
    np.testing.assert_array_equal(run().values, in_thread.values)
    assert 0 < len(calls_here) < 20


def test_studies_share_the_cores_and_one_s_cancellation_leaves_the_others_whole():
    def cancel_soon(share, so_far):
        if share > 0.01:
            raise Cancelled

    def cancelled():
        with listening(cancel_soon), pytest.raises(Cancelled):
            slow_study().run(replicates=200)

    with ThreadPoolExecutor(5) as threads:
        others = [threads.submit(slow_study().run, replicates=25, workers=999) for _ in range(3)]
        for leaver in [threads.submit(cancelled) for _ in range(2)]:
            leaver.result()
    alone, processes = slow_study(0).run(replicates=25, workers=1), set()
    for result in (other.result() for other in others):
        np.testing.assert_array_equal(result.values[..., 1], alone.values[..., 1])
        assert result.failed.tolist() == [0, 25, 0]
        processes |= set(result.values[:, ::2, 0].ravel())
    assert os.getpid() not in processes
    assert len(processes) <= joblib.cpu_count()


def test_two_runs_of_one_study_compute_each_replicate_once(tmp_path):
    def noted(seed):
        with (tmp_path / "seeds").open("a") as file:
            file.write(f"{seed}\n")
        return seed

    study = ex.study(noted)
    with ThreadPoolExecutor(2) as threads:
        short, long = threads.map(lambda count: study.run(replicates=count), (40, 60))
    np.testing.assert_array_equal(short.values, long.values[:40])
    assert sorted(map(int, (tmp_path / "seeds").read_text().split())) == sorted(long.values.ravel())


def test_a_function_that_cannot_travel_gets_a_sentence():
    lock = threading.Lock()
    study = ex.study(lambda seed: lock.locked())
    with pytest.raises(ex.InputError, match="workers=1"):
        study.run(replicates=3)
    assert study.run(replicates=3, workers=1).count.item() == 3


def test_a_worker_that_dies_loses_no_replicate(tmp_path):
    (once := tmp_path / "once").touch()

    def dying(seed):
        try:
            once.unlink()
        except FileNotFoundError:
            return seed
        os._exit(1)

    result = ex.study(dying).run(replicates=10)
    assert result.values.ravel().tolist() == result.table["seed"].tolist()
    assert result.count.item() == 10


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(os.name != "posix", reason="Uses process groups.")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_no_worker_outlives_a_stopped_program(ending, tmp_path):
    program = (
        "import explorer as ex, pathlib, signal, sys, time\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def long(seed, mark): pathlib.Path(mark).touch(); time.sleep(600)\n"
        "try: ex.study(long, mark=sys.argv[1]).run()\n"
        "except KeyboardInterrupt: pass"
    )
    command = [sys.executable, "-c", program, str(mark := tmp_path / "started")]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(mark.exists)
            workers = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(ending)
            process.wait(90)
        finally:
            process.kill()
    assert len(workers) >= 2
    wait_until(lambda: all(map(is_gone, workers)))


@pytest.mark.parametrize("moment", ["pools._executors", "study.so_far().count.any()"])
def test_a_program_ends_quietly_while_its_workers_start_or_work(moment):
    program = (
        "import explorer as ex, threading, time\n"
        "from explorer.stats.studies import pools\n"
        "study = ex.study(lambda seed: time.sleep(0.01) or seed)\n"
        "def run():\n"
        "    try: study.run(replicates=100_000)\n"
        "    except BaseException: pass\n"
        "threading.Thread(target=run, daemon=True).start()\n"
        f"while not {moment}: time.sleep(0.001)"
    )
    # The pipes stay open for as long as any worker lives.
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=90)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.integration
def test_a_server_stops_quietly_in_the_middle_of_a_study(chromium, tmp_path):
    before = set(psutil.Process().children(recursive=True))
    with (tmp_path / "log").open("w") as log, serving(log=log) as address:
        [server] = set(psutil.Process().children()) - before
        visitor = Visitor(chromium, address).open("studies?experiment=gcv&replicates=1000")
        wait_until(lambda: re.match(r"Over \d\d+ of 1,000", visitor.answer))
        wait_until(lambda: len(server.children()) >= 3)
        workers = server.children()
        server.send_signal(signal.SIGINT)
        wait_until(lambda: is_gone(server))
        visitor.close()
    wait_until(lambda: all(map(is_gone, workers)))
    assert not re.search("Traceback|Warning|leaked", (tmp_path / "log").read_text())


@pytest.mark.integration
def test_a_dask_cluster_gives_the_same_numbers(capsys):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        with ex.on_cluster(cluster.scheduler_address):
            result = slow_study().run(replicates=10)
        assert set(result.values[:, ::2, 0].ravel()) <= {worker.pid for worker in cluster.workers.values()}
        assert result.failed.tolist() == [0, 10, 0]
        assert (
            main(
                [
                    "run",
                    "studies",
                    "--set",
                    "replicates=3",
                    "seed=77",
                    "--scheduler",
                    cluster.scheduler_address,
                ]
            )
            == 0
        )
    alone = ex.study("rate", seed=77).run(replicates=3, workers=1)
    assert json.loads(capsys.readouterr().out)["results"]["table"]["value"] == alone.table["value"].tolist()


def test_a_scheduler_that_is_not_there_gets_one_line(capsys, monkeypatch):
    monkeypatch.setattr("explorer.stats.studies.cluster.PATIENCE_SECONDS", 0.2)
    for address in (f"tcp://127.0.0.1:{free_port()}", " "):
        assert main(["run", "studies", "--scheduler", address]) == 2
        assert "scheduler" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["run", "studies", "--scheduler", "tcp://127.0.0.1:1"]) == 2
    assert "fda-explorer[cluster]" in capsys.readouterr().err
