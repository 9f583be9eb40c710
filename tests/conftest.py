import logging
import os
import random
import time

import pytest
from threadpoolctl import threadpool_limits

from tests import browser

threadpool_limits(1)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the servers and kernels that tests start


def pytest_addoption(parser):
    parser.addoption(
        "--last-start",
        type=int,
        metavar="UNIX_TIME",
        help="shuffle the tests, and start none after this time",
    )


def pytest_collection_modifyitems(config, items):
    """Every worker draws the same order, and the next run leaves out other tests."""
    if last_start := config.getoption("last_start"):
        random.Random(last_start).shuffle(items)


def pytest_runtest_setup(item):
    last_start = item.config.getoption("last_start")
    if last_start and time.time() > last_start:
        pytest.skip(f"No time was left for {item.nodeid}")


@pytest.fixture(autouse=True)
def no_logged_errors(caplog):
    """A page turns a fault into a sentence and a log entry; in a test it must fail."""
    yield
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, logging.Formatter().format(errors[0])


@pytest.fixture(scope="session")
def chromium():
    if browser.chromium_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Install Chromium, or set CHROMIUM to its path."
        )
    with browser.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    """The address of a running server, and the file with its standard error."""
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("w") as file, browser.serving(log=file) as address:
        yield address, log


@pytest.fixture(scope="session")
def kept_tab(chromium, server):
    """Kept from test to test, since a new one takes a second to compile Bokeh."""
    return browser.Visitor(chromium, server[0])


@pytest.fixture
def visitor(kept_tab, server):
    """A new visitor. A console error, an outside request or a server traceback fails the test."""
    _, log = server
    logged_before = len(log.read_text())
    kept_tab.faults.clear()
    yield kept_tab
    kept_tab.leave()
    assert not kept_tab.faults
    assert "Traceback" not in log.read_text()[logged_before:]
