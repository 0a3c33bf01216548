import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from installed import Paribus

from paribus.config.settings import Settings
from paribus.simulator.world import World
from paribus.skills.assembly import all_services

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public calendars, diaries and planning problems."""
    if not os.environ.get("PARIBUS_DATA"):
        pytest.skip("PARIBUS_DATA does not name the folder of public test data")
    return Path(os.environ["PARIBUS_DATA"])


@pytest.fixture
def world():
    """A virtual clock at 09:00 on Monday 1 March 2027, in Paris."""
    with World(datetime(2027, 3, 1, 8, tzinfo=UTC)) as world:
        yield world
        assert [item for computer in world.computers for item in computer.parked()] == []


@pytest.fixture
def computer(world):
    """Every service, for me@example.org in Paris."""
    return world.add(Settings(me="me@example.org", timezone="Europe/Paris"), all_services())


@pytest.fixture
def paribus(tmp_path, monkeypatch):
    """The command, on an initialised home, at the same time and place as `computer`."""
    monkeypatch.setenv("PARIBUS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PARIBUS_NOW", "2027-03-01T08:00:00Z")
    command = Paribus(tmp_path / "home")
    command("init", "--me", "me@example.org", "--tz", "Europe/Paris")
    yield command
    command("stop")
