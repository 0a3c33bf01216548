"""Turns a `SendMail` into a MIME message (iMIP, RFC 6047)."""

from datetime import date, datetime, tzinfo
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime
from hashlib import sha256

lazy from icalendar import Calendar, Event
lazy from icalendar.prop import vInline

from ....config.settings import Settings
from ...messages.mail import Entry, Itip, SendMail

# Long words would otherwise be folded as encoded words, which breaks identifiers.
_POLICY = policy.SMTP.clone(cte_type="7bit", max_line_length=900)


def stable_name(key: str) -> str:
    return sha256(key.encode()).hexdigest()[:24]


def compose(mail: SendMail, settings: Settings, now: datetime) -> EmailMessage:
    author = mail.author if mail.author and mail.author in settings.addresses else settings.me
    message = EmailMessage(_POLICY)
    message["From"] = _literal(author)
    message["To"] = ", ".join(map(_literal, mail.to))
    message["Subject"] = _literal(mail.subject)
    message["Date"] = format_datetime(now.astimezone(settings.zone))
    message["Message-ID"] = f"<{stable_name(author + mail.key)}@{author.rpartition('@')[2]}>"
    if mail.in_reply_to and "=?" not in mail.in_reply_to:
        message["In-Reply-To"] = message["References"] = mail.in_reply_to
    message.set_content(mail.body or mail.subject)
    if mail.itip:
        ical = write_itip(mail.itip, settings.zone, now).decode()
        message.add_alternative(ical, subtype="calendar", params={"method": mail.itip.method})
    return message


def _literal(text: str) -> str:
    """The library would decode an encoded word in a stranger's title, line breaks and all."""
    return text.replace("=?", "= ?")


def write_itip(itip: Itip, zone: tzinfo, now: datetime) -> bytes:
    """Times go out in UTC, so no VTIMEZONE is needed. `timing` is not written."""

    def time_of(entry: Entry, instant: datetime) -> date:
        return instant.astimezone(zone).date() if entry.all_day else instant

    calendar = Calendar()
    calendar.add("PRODID", "-//Paribus//Paribus//EN")
    calendar.add("VERSION", "2.0")
    calendar.add("METHOD", itip.method)
    for entry in itip.entries:
        event = Event()
        event["UID"] = vInline(itip.uid)  # It was never unescaped.
        event.add("SEQUENCE", min(entry.sequence, 2**31 - 1))
        event.add("DTSTAMP", entry.stamp or now)
        if entry.occurrence:
            reach = {"RANGE": "THISANDFUTURE"} if entry.onward else {}
            event.add("RECURRENCE-ID", time_of(entry, entry.occurrence), reach)
        if entry.start and entry.end:
            event.add("DTSTART", time_of(entry, entry.start))
            event.add("DTEND", time_of(entry, entry.end))
        event.add("SUMMARY", entry.title)
        if entry.location:
            event.add("LOCATION", entry.location)
        if entry.cancelled or itip.method == "CANCEL":
            event.add("STATUS", "CANCELLED")
        if itip.organizer:
            event.add("ORGANIZER", f"mailto:{itip.organizer}")
        for guest in entry.guests:
            asked = {"RSVP": "TRUE"} if itip.method == "REQUEST" else {}
            event.add("ATTENDEE", f"mailto:{guest.address}", {"PARTSTAT": guest.status, **asked})
        calendar.add_component(event)
    return bytes(calendar.to_ical())
