"""One simulated user and the real services, for some weeks."""

from datetime import UTC, datetime

from ...config.settings import Settings
from ...skills.assembly import all_services
from ..world import World
from .person import Person
from .service import BETWEEN_MEETINGS, User, user_service

_START = datetime(2027, 3, 1, 8, tzinfo=UTC)


def simulate_user(
    seed: int,
    meetings: int,
    noise: float = 0.1,
    ignores: float = 0.2,
    change_at: int | None = None,
    questions_per_day: int = 1,
) -> User:
    """Her habits change after `change_at` meetings."""
    settings = Settings.model_validate(
        {
            "me": "me@example.org",
            "timezone": "Europe/Paris",
            "learning": {"questions_per_day": questions_per_day},
        }
    )
    changes = [] if change_at is None else [_START + change_at * BETWEEN_MEETINGS]
    user = User(Person(seed, settings.zone, noise, ignores, changes))
    with World(_START) as world:
        computer = world.add(settings, [*all_services(), user_service(user)])
        world.advance((meetings - 0.5) * BETWEEN_MEETINGS)
        if parked := computer.parked():
            raise RuntimeError(f"a service failed: {parked[0]}")
    return user
