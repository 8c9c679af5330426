import pytest
from support.receivers import Broker, Hook

from edgeghost.alerts import courier


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    for name in ("IDLE", "FIRST_RETRY", "LAST_RETRY"):
        monkeypatch.setattr(courier, name, 0.03)


@pytest.fixture
def hook():
    with Hook() as server:
        yield server


@pytest.fixture
def broker(tmp_path):
    """Not started yet."""
    with Broker(tmp_path) as server:
        yield server
