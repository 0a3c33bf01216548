"""Writing invitations, and a user who receives them."""

from datetime import date
from email import message_from_bytes, policy
from email.message import EmailMessage

from icalendar import Calendar

from paribus.config.settings import Settings
from paribus.daemon.connectors.mail.reading import read_mail
from paribus.daemon.messages.agenda import GetBusy
from paribus.daemon.messages.invitations import AnswerItem, ListInbox
from paribus.daemon.messages.mail import ReceiveMail
from paribus.daemon.messages.notices import Noticed
from paribus.skills.assembly import all_services

ME, ORGANIZER, GUEST = "me@example.org", "organiser@example.com", "guest@example.com"
SERVER = "mx.example.org"
GENUINE = f"{SERVER}; dmarc=pass header.from=example.com"


def event(
    start="0302T10",
    *lines,
    uid="review",
    sequence=0,
    stamp=1,
    title="Review",
    at=None,
    hours=1,
    organizer=ORGANIZER,
    guests=(ME,),
):
    """A VEVENT. Times such as "0302T10" are in 2027, in Paris; `at` is its RECURRENCE-ID."""

    def when(name, text):
        return f"{name};TZID=Europe/Paris:2027{text:0<11}"

    return [
        "BEGIN:VEVENT",
        f"UID:{uid}",
        f"DTSTAMP:202702{stamp:02}T080000Z",
        f"SEQUENCE:{sequence}",
        f"SUMMARY:{title}",
        *([f"ORGANIZER:mailto:{organizer}"] if organizer else []),
        *(guest if ":" in guest else f"ATTENDEE:mailto:{guest}" for guest in guests),
        *([when("DTSTART", start), f"DURATION:PT{hours}H"] if start else []),
        *([when("RECURRENCE-ID", at)] if at else []),
        *lines,
        "END:VEVENT",
    ]


def calendar(*events, method=None):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", *([f"METHOD:{method}"] if method else [])]
    return "\r\n".join([*lines, *(line for one in events for line in one), "END:VCALENDAR", ""])


def letter(text, author=ORGANIZER, headers=(), subject="Meeting"):
    message = EmailMessage(policy.SMTP)
    for name, value in (*headers, ("From", author), ("To", ME), ("Subject", subject)):
        message[name] = value
    message.set_content(text)
    return message


def eml(*events, method="REQUEST", author=ORGANIZER, results=(), encoding="8bit", charset="utf-8"):
    message = letter("See below.", author, [("Authentication-Results", r) for r in results])
    ical, options = calendar(*events, method=method), {"cte": encoding, "charset": charset}
    message.add_alternative(ical, subtype="calendar", params={"method": method}, **options)
    return message.as_bytes()


def itip_of(message):
    """The method and the one event of a mail, as another program would read them."""
    (part,) = (part for part in message.walk() if part.get_content_type() == "text/calendar")
    parsed = Calendar.from_ical(part.get_content())
    assert part.get_param("method") == parsed["METHOD"]
    (only,) = parsed.events
    return str(parsed["METHOD"]), only


class User:
    """me@example.org in Paris, with every service, on the world's clock."""

    def __init__(self, world, mail=None, **settings):
        mail = {"trusted_server": SERVER, **(mail or {})}
        settings = Settings(me=ME, timezone="Europe/Paris", mail=mail, **settings)
        self.computer = world.add(settings, all_services())
        self.ask = self.computer.ask
        self._notices = self.computer.follow(Noticed)

    @property
    def notices(self):
        return [notice.text for notice in self._notices]

    def receive(self, raw):
        """As from an account. Returns what the user is told."""
        mails = read_mail(raw, self.computer.settings.zone, SERVER)
        return self.ask(ReceiveMail(mails=tuple(mails))).text

    def inbox(self):
        return self.ask(ListInbox()).items

    def answer(self, answer, item="", **details):
        return self.ask(AnswerItem(item=item, answer=answer, **details))

    def accept_all(self):
        for item in self.inbox():
            if item.method == "REQUEST":
                self.answer("accept", item.id)

    def join(self, *events):
        self.receive(eml(*events))
        self.accept_all()

    def busy(self):
        """The starts of busy time in March and April, written as for `event`."""
        spans = self.ask(GetBusy(from_day=date(2027, 3, 1), to_day=date(2027, 5, 1))).busy
        zone = self.computer.settings.zone
        return [f"{span.start.astimezone(zone):%m%dT%H}" for span in spans]

    def drafts(self):
        files = (self.computer.home.path / "drafts").glob("*.eml")
        files = sorted(files, key=lambda file: file.stat().st_mtime_ns)
        return [message_from_bytes(file.read_bytes(), policy=policy.default) for file in files]
