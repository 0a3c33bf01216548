"""Kinds of action that the user lets Paribus take unasked.

Each time that a grant is looked for, the moment is kept with what stood in the way. A preview
reads those back, so it shows what would have happened with the calendar as it then was.
"""

from datetime import datetime, timedelta

from ...config.refusal import Refusal
from ...daemon.messages.base import Message, Reply
from ...daemon.messages.grants import (
    ACTIONS,
    AddGrant,
    Chance,
    Grant,
    Grants,
    ListGrants,
    Permission,
    Preview,
    PreviewGrant,
    RevokeGrant,
    SeekGrant,
)
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...daemon.store import Table
from ...learners.scheduling.wording import counted
from .log import record
from .numbering import next_number
from .state import Agenda

PREVIEW_DAYS = 30
# A colleague's account may be taken over, or two robots may answer each other.
MOST_A_DAY = 20
_CHANCES_KEPT = 2000


class UndoGrant(Message):
    grant: str


def seek(agenda: Agenda, wish: SeekGrant, now: datetime) -> Grant | None:
    """The grant that allows an action now, if there is one."""
    chances = _chances(agenda)
    today = [
        chance
        for chance in chances.values()
        if chance.person == wish.person and not chance.obstacle
        if chance.time > now - timedelta(days=1)
    ]
    obstacle = wish.obstacle
    if not obstacle and agenda.calendar.doubts(now):
        obstacle = "a calendar was in doubt"
    if not obstacle and len(today) >= MOST_A_DAY:
        obstacle = f"there were more than {MOST_A_DAY} from them in a day"
    chance = Chance(
        time=now, action=wish.action, person=wish.person, about=wish.about, obstacle=obstacle
    )
    chances.put(agenda.new_id(), chance)
    for place, (key, old) in enumerate(reversed(chances.items())):
        if place >= _CHANCES_KEPT or old.time < now - timedelta(days=PREVIEW_DAYS):
            chances.delete(key)
    allowing = (grant for grant in _grants(agenda).values() if _covers(grant, chance))
    return None if obstacle else next(allowing, None)


@handles
def permit(agenda: Agenda, wish: SeekGrant, now: datetime) -> Outputs:
    grant = seek(agenda, wish, now)
    yield Permission(grant=grant.id if grant else None)


@handles
def preview(agenda: Agenda, query: PreviewGrant, now: datetime) -> Outputs:
    since = now - timedelta(days=PREVIEW_DAYS)
    chances = [c for c in _chances(agenda).values() if _covers(query, c) and c.time >= since]
    acted = sum(not chance.obstacle for chance in chances)
    lines = [
        f"This would let me {_described(query)}.",
        f"In the last {PREVIEW_DAYS} days it would have acted {counted(acted, 'time')}"
        + (":" if chances else "."),
    ]
    for chance in chances:
        fate = f"left to you, as {chance.obstacle}" if chance.obstacle else chance.action
        lines.append(f"  {chance.about}: {fate}")
    if query.action != "agree" and not agenda.settings.mail.trusted_server:
        lines.append("It cannot act until you name your mail server: paribus mail trust --help")
    yield Preview(chances=chances, text="\n".join(lines))


@handles
def add(agenda: Agenda, command: AddGrant, now: datetime) -> Outputs:
    grants = _grants(agenda)
    same = [g for g in grants.values() if (g.action, g.whom) == (command.action, command.whom)]
    if same:
        yield Grants(grants=same, text=f"That is grant {same[0].id} already.")
        return
    grant = Grant(
        id=next_number(agenda.store, "grant"), action=command.action, whom=command.whom, given=now
    )
    grants.put(grant.id, grant)
    text = f"Grant {grant.id}: I may {_described(grant)}."
    record(agenda, "you", text, now)
    agenda.on_undo(f"grant {grant.id}", UndoGrant(grant=grant.id), now)
    yield Grants(grants=[grant], text=text)


@handles
def revoke(agenda: Agenda, command: RevokeGrant | UndoGrant, now: datetime) -> Outputs:
    grants = _grants(agenda)
    revoked = [grant for grant in grants.values() if command.grant.lower() in (grant.id, "all")]
    if not revoked:
        raise Refusal(f"There is no grant {command.grant}. See: paribus grant list")
    lines = [
        f"Revoked grant {grant.id}: I will no longer {_described(grant)}." for grant in revoked
    ]
    for grant, line in zip(revoked, lines, strict=True):
        grants.delete(grant.id)
        agenda.reversals.delete(f"grant {grant.id}")
        record(agenda, "you", line, now)
    text = "\n".join(lines)
    yield Reply(text=text) if isinstance(command, UndoGrant) else Grants(grants=revoked, text=text)


@handles
def show(agenda: Agenda, query: ListGrants, now: datetime) -> Outputs:
    grants = _grants(agenda).values()
    text = "\n".join(f"{grant.id}. I may {_described(grant)}." for grant in grants)
    yield Grants(grants=grants, text=text or "No grants: I ask before I answer anyone.")


def _covers(grant: Grant | PreviewGrant, chance: Chance) -> bool:
    person = chance.person.lower()
    return grant.action == chance.action and grant.whom in (person, person.rpartition("@")[2])


def _described(grant: Grant | PreviewGrant) -> str:
    return ACTIONS[grant.action].format(grant.whom)


def _grants(agenda: Agenda) -> Table[Grant]:
    return agenda.store.table("grants", Grant)


def _chances(agenda: Agenda) -> Table[Chance]:
    return agenda.store.table("grant_chances", Chance)
