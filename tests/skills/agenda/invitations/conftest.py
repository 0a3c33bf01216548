import pytest
from invitation_mail import User, calendar

from paribus.daemon.messages.calendars import Sync


@pytest.fixture
def user(world):
    return User(world)


@pytest.fixture
def user_with(world, tmp_path):
    """Makes a user whose calendar file holds these events."""

    def make(*events, **settings):
        (tmp_path / "work.ics").write_text(calendar(*events))
        user = User(world, calendars={"work": {"source": str(tmp_path / "work.ics")}}, **settings)
        user.ask(Sync())
        return user

    return make
