import codecs
from base64 import encodebytes
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes, policy
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invitation_mail import GENUINE, ME, ORGANIZER, SERVER, calendar, eml, event, itip_of, letter

from paribus.config.refusal import Refusal
from paribus.config.settings import Settings
from paribus.daemon.connectors.mail.authentication import verdict
from paribus.daemon.connectors.mail.composing import compose
from paribus.daemon.connectors.mail.mime import NotScheduling
from paribus.daemon.connectors.mail.reading import read_mail
from paribus.daemon.messages.mail import Entry, Guest, Itip, SendMail

PARIS = ZoneInfo("Europe/Paris")
START, END = (datetime(2027, 3, 2, hour, tzinfo=UTC) for hour in (9, 10))
PLAIN = eml(event(title="Réunion"))


def read_one(*arguments):
    (mail,) = read_mail(*arguments)
    return mail


def essence(raw):
    (entry,) = read_one(raw, PARIS).itip.entries
    return entry.title, entry.start, entry.end


def forwarded():
    outer = letter("For you.")
    outer.add_attachment(message_from_bytes(PLAIN, policy=policy.default))
    return outer.as_bytes()


def attached():
    outer, ical = letter("For you."), calendar(event(title="Réunion"), method="REQUEST")
    outer.add_attachment(ical.encode(), "application", "octet-stream", filename="Invite.ICS")
    return outer.as_bytes()


@pytest.mark.parametrize("encoding", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "windows-1252"])
def test_any_transfer_encoding_and_charset(encoding, charset):
    raw = eml(event(title="Réunion"), encoding=encoding, charset=charset)
    assert essence(raw) == ("Réunion", START, END)


@pytest.mark.parametrize(
    "raw",
    [
        codecs.BOM_UTF8 + PLAIN,
        b"\r\n" + PLAIN,
        PLAIN.replace(b"\r\n", b"\n"),
        b"From organiser@example.com Mon Feb  1 09:00:00 2027\r\n" + PLAIN,
        PLAIN.replace(b"METHOD:REQUEST\r\n", b""),
        PLAIN.replace(b"METHOD:REQUEST", b"method:request"),
        PLAIN.replace(b"\xc3\xa9", b"\xc3\r\n \xa9"),
        calendar(event(title="Réunion"), method="REQUEST").encode(),
        eml(event(title="Réunion"), encoding="base64").replace(b"base64", b"BASE64 "),
        forwarded(),
        attached(),
        b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + encodebytes(PLAIN),
    ],
    ids=range(12),
)
def test_a_mail_as_people_save_it(raw):
    assert essence(raw) == ("Réunion", START, END)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "is empty"),
        (b"Subject: Hello\n\nHello.", "no invitation"),
        (b"Content-Type: application/ms-tnef\n\nx", "winmail.dat"),
        (b"\xd0\xcf\x11\xe0 binary", "Outlook .msg"),
        (eml(event(), method="PUBLISH"), "asks for no answer"),
        (eml(event(), method="ADD"), "not supported"),
        (eml(event(None)), "no DTSTART"),
        (eml(event("0302T10", "RRULE:FREQ=SECONDLY")), "too often"),
        (eml(event(), event(uid="other")), "2 events"),
        (PLAIN.replace(b"Europe/Paris", b"Nowhere"), '"Nowhere" is unknown'),
        (PLAIN[: PLAIN.index(b"DURATION")], "stops before"),
        (PLAIN.replace(b"END:VEVENT", b"X:" + b"x" * 2_000_000 + b"\nEND:VEVENT"), "2 MB"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\n" * 5000, "1,000 parts"),
        (b"Content-Type: message/rfc822\n\n" * 5000, "too deeply"),
        (PLAIN.replace(b"multipart/alternative", b"multipart/report"), "delivery report"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_used_is_refused_with_its_cause(raw, cause):
    with pytest.raises(Refusal, match=cause):
        read_one(raw, PARIS)


@pytest.mark.parametrize(
    ("header", "author"),
    [
        ('"Office, Front" <Organiser@Example.com>', ORGANIZER),
        (f"{ORGANIZER} <{ORGANIZER}>", ORGANIZER),
        (f'"{ORGANIZER}" <x@example.net>', "x@example.net"),
        (f"{ORGANIZER} <x@example.net>", None),
        (f"x@example.net\r\nFrom: {ORGANIZER}", None),
    ],
)
def test_the_author_is_one_address_and_never_a_display_name(header, author):
    raw = PLAIN.replace(f"From: {ORGANIZER}".encode(), f"From: {header}".encode())
    assert read_one(raw, PARIS).author in (author, *([None] if "@example.com <" in header else []))


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ([GENUINE], "passed"),
        ([f"{SERVER} 1; dkim=pass (2048-bit key; ok) header.i=@example.com"], "passed"),
        ([f"{SERVER}; spf=pass smtp.mailfrom={ORGANIZER}"], "passed"),
        ([f"in3.{SERVER}; x-ptr=pass", f"in3.{GENUINE}"], "passed"),
        ([f"{SERVER}; dkim=pass header.d=example.com; dmarc=fail"], "failed"),
        ([f"{SERVER}; dkim=pass header.d=example.net"], "unknown"),
        ([f"{SERVER}; dmarc=pass"], "unknown"),
        ([f"{SERVER}; spf=none", GENUINE], "unknown"),
        (["relay.example.net; spf=none", GENUINE], "unknown"),
        ([f"evil{GENUINE}"], "unknown"),
        ([f"{SERVER}; spf=none (; dmarc=pass header.from=example.com )"], "unknown"),
        (
            [f'{SERVER}; spf=none smtp.mailfrom="; dmarc=pass header.from=example.com "@x'],
            "unknown",
        ),
        ([f'{SERVER}; spf=pass smtp.mailfrom="a@example.com "@example.net'], "unknown"),
    ],
)
def test_only_the_own_servers_word_on_the_authors_domain_counts(headers, expected):
    assert verdict(headers, SERVER, ORGANIZER) == expected
    assert verdict(headers, None, ORGANIZER) == "unknown"


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("When are you free next week?", True),
        ("Let me know when you're\navailable.", True),
        ("Which days would suit you?", True),
        ("Could you send me your availability?", True),
        ("Are you free on Friday?", True),
        ("Feel free to call when you arrive.", False),
        ("Done.\n\nOn Monday, a colleague wrote:\n> When are you free?", False),
    ],
)
def test_a_question_about_free_time_is_recognised(text, asks):
    if asks:
        assert read_one(letter(text).as_bytes(), PARIS).question == " ".join(text.split())
    for headers in ([("List-Id", "<news.example.com>")], [("Auto-Submitted", "auto-replied")]):
        with pytest.raises(NotScheduling):
            read_one(letter(text, headers=headers if asks else ()).as_bytes(), PARIS)


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(PLAIN)),
            st.integers(0, 12),
            st.binary(max_size=6)
            | st.sampled_from([b"\r\n", b"=?utf-8?q?", b"9999", b'";*=', b"("]),
        ),
        max_size=4,
    )
)
def test_a_damaged_mail_is_read_or_refused(edits):
    raw = PLAIN
    for place, length, insert in edits:
        raw = raw[:place] + insert + raw[place + length :]
    with suppress(Refusal):
        assert read_one(raw, PARIS, SERVER).model_dump_json()


HOSTILE = [
    "x\r\nBcc: spy@example.net",
    "=?utf-8?q?x=0D=0ABcc:_spy@example.net?=",
    "\x1b[2J;,\u2028",
]


@given(st.sampled_from(HOSTILE) | st.text(max_size=200))
def test_a_strangers_title_stays_text_in_headers_and_calendar_lines(title):
    entry = Entry(start=START, end=END, title=title, guests=[Guest(address=ME, status="ACCEPTED")])
    itip = Itip(method="REPLY", uid="a;b,c", organizer=ORGANIZER, entries=[entry])
    mail = SendMail(key="k", to=[ORGANIZER], subject=title, itip=itip)
    raw = compose(mail, Settings(me=ME, timezone="Europe/Paris"), START).as_bytes()
    sent = message_from_bytes(raw, policy=policy.default)
    expected = "From To Subject Date Message-ID MIME-Version Content-Type"
    assert sorted(sent.keys()) == sorted(expected.split())
    _, reply = itip_of(sent)
    assert reply.keys() == {
        *["UID", "SEQUENCE", "DTSTAMP", "DTSTART", "DTEND", "SUMMARY", "ORGANIZER", "ATTENDEE"]
    }
    assert reply["UID"] == "a;b,c"


def test_a_uid_goes_back_as_it_came():
    itip = read_one(eml(event(uid=r"a\,b")), PARIS).itip
    mail = SendMail(key="k", to=[ORGANIZER], subject="", itip=itip)
    raw = compose(mail, Settings(me=ME, timezone="Europe/Paris"), START).as_bytes()
    assert read_one(raw, PARIS).itip.uid == itip.uid
