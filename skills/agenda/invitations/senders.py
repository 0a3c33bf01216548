"""Who may speak for an organiser or a guest (RFC 6047, section 3).

A mail can claim anything about itself. So what it says of delegates and aliases is believed when
it opens a thread, and never to let a newcomer change one.
"""

import re

from ....daemon.messages.mail import Entry, Guest, Itip, Mail
from .records import Thread

# These write for their users, whom they name truthfully in the calendar part.
_RELAYS = re.compile(
    r"calendar-notification@google\.com|noreply@(email\.apple|insideicloud\.icloud)\.com"
)
# An organiser that is a calendar or a token, whose mail comes from some person's address.
_IMPERSONAL = re.compile(r".*@(.*\.)?(calendar\.google\.com|imip\.me\.com)")
_AUTOMATED = re.compile(r"[^@]*(no.?reply|not.?reply|notification|calendar|invit)[^@]*@.*")


def first_speakers(mail: Mail, itip: Itip, organizer: str) -> tuple[str, ...]:
    """The addresses that stand for the organiser, given the first mail about an event."""
    speakers = [organizer, itip.organizer_alias, itip.sent_by]
    if mail.author and (_IMPERSONAL.fullmatch(organizer) or _AUTOMATED.fullmatch(mail.author)):
        speakers.append(mail.author)
    return tuple(dict.fromkeys(filter(None, speakers)))


def is_relay(address: str) -> bool:
    return bool(_RELAYS.fullmatch(address))


def person_behind(thread: Thread) -> str:
    """The organiser as the user knows them."""
    people = (s for s in thread.speakers if not (_IMPERSONAL.fullmatch(s) or is_relay(s)))
    return next(people, thread.organizer)


def speaks_for(mail: Mail, itip: Itip, speakers: tuple[str, ...]) -> bool:
    if mail.author is None or mail.authentication == "failed":
        return False
    named = itip.organizer is None or {itip.organizer, itip.organizer_alias} & set(speakers)
    relayed = itip.organizer is not None and is_relay(mail.author)
    return bool(named and (relayed or mail.author in speakers))


def answering_guest(mail: Mail, entry: Entry) -> Guest | None:
    """The guest whose own answer this is. Nobody answers for another."""
    if mail.author is None or mail.authentication == "failed":
        return None
    if is_relay(mail.author) and len(entry.guests) == 1:
        return entry.guests[0]
    return next((guest for guest in entry.guests if guest.address == mail.author), None)
