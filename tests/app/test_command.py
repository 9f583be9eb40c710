import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from urllib.request import urlopen

import pytest

import explorer as ex
from explorer.app.catalogue import all_pages
from explorer.cli import main
from explorer.data.bundled import bundled

GROWTH = str(bundled("sample_data") / "growth.csv")


@pytest.mark.parametrize("data", ["growth", GROWTH])
def test_run_prints_what_the_library_computes(data, capsys):
    assert main(["run", "mahalanobis", "--data", data, "--set", "alpha=0.1"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert list(printed) == ["page", "settings", "data", "results"]
    assert printed["settings"]["alpha"] == 0.1
    expected = ex.mahalanobis(ex.load_curves("growth"), alpha=0.1).distances
    assert printed["results"]["distances"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run nothing", "There is no page"),
        ("run mahalanobis --set alpha=-1", "alpha must be a positive number"),
        ("run mahalanobis --set alpha", "NAME=VALUE"),
        ("run mahalanobis --set beta=1", "no setting 'beta'"),
        ("run mahalanobis --data missing.csv", "neither a file nor a sample"),
        ("run logistic --data growth --set points=99", "outside the curves' range"),
        ("run kernels --out report.doc", "no export as 'doc'"),
        ("serve --port 99999", "--port"),
        ("dance", "invalid choice"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(arguments, words, capsys):
    assert main(arguments.split()) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert printed.err.count("\n") == 1
    assert words in printed.err


def test_out_saves_a_report_and_spares_the_data(tmp_path):
    data = tmp_path / "mine.csv"
    data.write_bytes(content := (bundled("sample_data") / "growth.csv").read_bytes())
    assert main(["run", "logistic", "--data", str(data), "--out", str(tmp_path / "report.html")]) == 0
    assert "Which few points" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert main(["run", "logistic", "--data", str(data), "--out", str(data)]) == 2
    assert data.read_bytes() == content


def test_list_names_every_page_and_setting(capsys):
    assert main(["list"]) == 0
    printed = capsys.readouterr().out
    for name, page in all_pages().items():
        assert f"{name}: " in printed
        assert all(f"  {setting} " in printed for setting in page.settings())


def test_the_library_and_run_load_no_ui_library():
    code = (
        "import sys, explorer.cli; explorer.cli.main(['run', 'kernels']);"
        "sys.exit(bool({'panel', 'bokeh', 'holoviews', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], stdout=subprocess.DEVNULL).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_busy_port_is_passed_over_and_ctrl_c_stops_the_server():
    with socket.socket() as squatter:
        with suppress(OSError):
            squatter.bind(("127.0.0.1", 5006))
            squatter.listen()
        command = [sys.executable, "-m", "explorer", "serve", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())
                assert int(address.group(1)) > 5006
                assert b"FDA Explorer" in urlopen(address.group()).read()
            finally:
                server.send_signal(signal.SIGINT)
            assert server.wait(20) == 0


def test_out_never_overwrites_a_file_that_was_read(tmp_path, capsys):
    content = "x,y\n" + "".join(f"{x},{x * x % 7}\n" for x in range(20))
    (path := tmp_path / "table.csv").write_text(content)
    for source in (["--data", str(path)], ["--set", f"file={path}"]):
        assert main(["run", "spline", *source, "--out", str(path)]) == 2
        assert "overwrite" in capsys.readouterr().err
        assert path.read_text() == content


def test_the_command_prints_to_a_stream_without_greek_letters():
    command = [sys.executable, "-m", "explorer", "list"]
    listed = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (listed.returncode, listed.stderr) == (0, b"")
    assert b"mahalanobis: " in listed.stdout


def test_a_setting_that_changes_nothing_is_named(capsys):
    for method, is_named in ("smooth", True), ("pls", False):
        assert main(["run", "regression", "--set", f"method={method}", "n_components=3"]) == 0
        assert ("do not depend on n_components." in capsys.readouterr().err) == is_named


def test_a_page_loads_only_what_it_uses_and_a_sample_no_sniffer():
    code = (
        "import sys, explorer.cli; explorer.cli.main(['run', 'fpca', '--data', 'growth']);"
        "sys.exit(bool({'explorer.stats.svm', 'explorer.stats.hdlss', 'sklearn', 'clevercsv'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], stdout=subprocess.DEVNULL).returncode == 0
