import pytest

from explorer.app.catalogue import find_page
from explorer.app.hosting import HostedSession


@pytest.fixture
def hosted(pool):
    """Opens pages as a server does, on the workers that the test's module gives as `pool`."""
    sessions, pool.opened = [], 0

    def host(name, workspace=None, **settings):
        sessions.append(HostedSession(find_page(name)(workspace, **settings), pool))
        return sessions[-1]

    yield host
    for session in sessions:
        session.close()
