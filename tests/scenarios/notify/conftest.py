import pytest

from tests.servers.receivers import webhook


@pytest.fixture
def hook():
    with webhook() as own:
        yield own
