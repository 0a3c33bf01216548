"""An invitation's whole way, through real IMAP, SMTP and CalDAV servers and the real daemon."""

from brokers import wait_until
from calendar_servers import radicale_server
from icalendar import Calendar
from invitation_mail import ORGANIZER, eml, event, itip_of
from mail_servers import Credentials, Dovecot, SmtpServer


def test_a_clash_with_a_deadline_ends_in_a_new_time_on_the_caldav_server(paribus, tmp_path):
    credentials = Credentials(tmp_path)
    (tmp_path / "caldav").mkdir()
    with (
        Dovecot(credentials) as imap,
        SmtpServer(credentials) as smtp,
        radicale_server(tmp_path / "caldav") as caldav,
    ):
        caldav.create("work")
        account = ["--username", "me", "--password-file", caldav.password_file, "--write"]
        paribus("calendar", "add", "work", caldav.url, *account)
        paribus("mail", "imap", *credentials.flags(imap.port))
        paribus("mail", "smtp", *credentials.flags(smtp.port))
        settings = paribus.home.settings_file
        quick = "[mail]\npoll_seconds = 1\nundo_seconds = 1\n\n[mail.imap]"
        settings.write_text(
            settings.read_text().replace("[mail]\n", "").replace("[mail.imap]", quick)
        )
        paribus("start")
        paribus("task", "add", "grant report", "--hours", 16, "--due", "2027-03-02")

        imap.deliver(eml(event("0302T10", hours=4, title="Workshop")))
        (item,) = wait_until(lambda: paribus.json("inbox", "list"))
        assert item["advice"] == "propose"
        assert "grant report" in item["why"]
        assert smtp.received == []

        paribus("inbox", "propose", item["id"])
        ((recipients, message),) = wait_until(lambda: smtp.received)
        method, counter = itip_of(message)
        assert (recipients, method, counter["UID"]) == ([ORGANIZER], "COUNTER", "review")
        assert counter.start.day > 2
        assert not any("grant report" in part.get_content() for part in message.iter_parts())

        start = f"{counter.start.replace(hour=counter.start.hour + 1):%m%dT%H%M}"  # In Paris.
        imap.deliver(eml(event(start, hours=4, title="Workshop", sequence=1, stamp=2)))
        paribus("mail", "check")
        (update,) = wait_until(lambda: paribus.json("inbox", "list"))
        assert (update["advice"], update["why"]) == ("accept", "It is the time that you proposed.")
        paribus("inbox", "accept", update["id"])
        paribus("inbox", "send")

        def on_server():
            paribus("sync")  # The daemon pauses before it writes.
            return [text for text in caldav.events("work").values() if "UID:review" in text]

        (text,) = wait_until(on_server)
        (stored,) = Calendar.from_ical(text).events
        assert (stored.start, stored.end) == (counter.start, counter.end)
        assert "Workshop" not in text
        assert ORGANIZER not in text
        wait_until(lambda: len(smtp.received) == 2)
        method, reply = itip_of(smtp.received[1][1])
        assert (method, reply["SEQUENCE"]) == ("REPLY", 1)

        imap.deliver(eml(event(None, sequence=2, stamp=3), method="CANCEL"))
        paribus("mail", "check")
        wait_until(lambda: not on_server())
        assert b"\\Seen" not in imap.flags()
        assert len(smtp.received) == 2
        paribus("stop")
