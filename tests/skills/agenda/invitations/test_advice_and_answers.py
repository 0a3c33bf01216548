from datetime import UTC, datetime, timedelta

import pytest
from invitation_mail import GUEST, ME, ORGANIZER, User, eml, event, itip_of, letter

from paribus.config.refusal import Refusal
from paribus.daemon.messages.agenda import Book, Suggest, Undo
from paribus.daemon.messages.calendars import Sync
from paribus.daemon.messages.invitations import DismissItem, ExplainAnswer
from paribus.daemon.messages.rules import AddFirmRule, GetFirmRules
from paribus.daemon.messages.tasks import AddTask
from paribus.simulator.sample_calendar import sample_calendar

SECRET = event("0302T10", uid="private", title="Oncologist", organizer=None, guests=())
OURS = {"organizer": ME, "guests": [GUEST, "other@example.com"]}


def utc(day, hour):
    return datetime(2027, 3, day, hour, tzinfo=UTC)


def evidence(user):
    return user.computer.state("agenda").preferences.taste.evidence


def test_accepting_blocks_the_time_and_drafts_a_reply_for_the_invited_alias(world):
    user = User(world, aliases=["alias@example.org"])
    user.receive(eml(event(sequence=3, guests=["alias@example.org", GUEST])))
    assert user.inbox()[0].advice == "accept"
    user.answer("accept")
    (draft,) = user.drafts()
    method, reply = itip_of(draft)
    assert (method, reply["UID"], reply["SEQUENCE"]) == ("REPLY", "review", 3)
    assert (draft["From"], draft["To"]) == ("alias@example.org", ORGANIZER)
    assert reply["ATTENDEE"] == "mailto:alias@example.org"
    assert reply["ATTENDEE"].params["PARTSTAT"] == "ACCEPTED"
    assert user.busy() == ["0302T10"]


def test_undo_takes_back_the_time_the_draft_and_the_evidence(user):
    user.join(event())
    assert len(evidence(user)) == 1
    user.ask(Undo())
    assert (user.busy(), user.drafts(), len(user.inbox()), len(evidence(user))) == ([], [], 1, 0)


def test_a_second_answer_replaces_the_first_and_can_be_undone(user):
    user.join(event())
    assert "already" in user.answer("accept", "1").text
    user.answer("decline", "1")
    statuses = lambda: [itip_of(d)[1]["ATTENDEE"].params["PARTSTAT"] for d in user.drafts()]  # noqa: E731
    assert (user.busy(), statuses()) == ([], ["DECLINED"])
    user.ask(Undo())
    assert (user.busy(), statuses()) == (["0302T10"], ["ACCEPTED"])


def test_dismissing_sends_nothing(user):
    user.receive(eml(event()))
    user.ask(DismissItem(item="review"))
    assert (user.inbox(), user.drafts()) == ([], [])
    user.ask(Undo())
    assert len(user.inbox()) == 1


@pytest.mark.parametrize("answer", ["propose", "decline", "accept", "tentative"])
def test_the_reason_is_told_at_home_and_never_sent(user_with, answer):
    user = user_with(SECRET)
    user.receive(eml(event()))
    (item,) = user.inbox()
    assert item.advice == "propose"
    assert "Oncologist" in item.why
    said = user.answer(answer).text
    assert ("Oncologist" in said) == (answer in ("accept", "tentative"))
    (draft,) = user.drafts()
    parts = [part.get_content() for part in draft.walk() if not part.is_multipart()]
    assert not any(word in "".join([str(draft), *parts]) for word in ("Oncologist", "clash"))
    assert len(evidence(user)) == (answer == "accept")


def test_a_proposed_time_is_held_until_the_organiser_answers(user_with):
    user = user_with(SECRET)
    user.receive(eml(event()))
    user.answer("propose", when="thursday at 2pm")
    method, counter = itip_of(user.drafts()[0])
    assert (method, counter.start, counter.end) == ("COUNTER", utc(4, 13), utc(4, 14))
    with pytest.raises(Refusal, match="held"):
        user.ask(Book(start=utc(4, 13)))
    assert "turned down" in user.receive(eml(event(None), method="DECLINECOUNTER"))
    assert len(user.inbox()) == 1
    user.ask(Book(start=utc(4, 13)))
    with pytest.raises(Refusal, match="Not proposed"):
        user.answer("propose", start=utc(4, 13))


def test_advice_follows_the_calendar_as_it_changes(user):
    user.receive(eml(event()))
    user.ask(Book(start=utc(2, 9), title="Call"))
    (item,) = user.inbox()
    assert (item.advice, [span.start for span in item.clashes]) == ("propose", [utc(2, 9)])
    assert all(
        not utc(2, 8) < time.start < utc(2, 9) + timedelta(minutes=30) for time in item.times
    )


def test_a_large_meeting_is_declined_and_not_moved(user_with):
    user = user_with(SECRET)
    user.receive(eml(event(guests=[ME, *(f"guest{n}@example.com" for n in range(20))])))
    assert user.inbox()[0].advice == "decline"


def test_firm_rules_and_working_hours_give_their_reason(user):
    user.ask(AddFirmRule(text="never before 11:00"))
    user.receive(eml(event()))
    user.receive(eml(event("0302T21", uid="late")))
    early, late = user.inbox()
    assert "nothing before 11:00" in early.why
    assert "working hours" in late.why
    assert all(10 <= time.start.hour < 17 for time in early.times + late.times)


def test_a_deadline_objects_only_when_the_work_cannot_move(user):
    user.ask(AddTask(text="grant report, 15 hours, by Tuesday"))
    user.receive(eml(event("0302T10", hours=1)))
    user.receive(eml(event("0302T10", hours=6, uid="long")))
    short, long = user.inbox()
    assert (short.advice, long.advice) == ("accept", "propose")
    assert "grant report" in long.why
    assert all(time.start > utc(3, 0) for time in long.times)


def test_a_time_that_she_dislikes_gets_a_better_one_with_the_reason(world, tmp_path):
    (tmp_path / "work.ics").write_bytes(sample_calendar(world.now.date(), me=ME))
    user = User(world, calendars={"work": {"source": str(tmp_path / "work.ics")}})
    user.ask(Sync())
    wish = {"minutes": 60, "title": "Review", "people": [ORGANIZER]}
    ranked = user.ask(Suggest(text="next week", all=True, **wish)).options
    for option in (ranked[0], ranked[-1]):
        start = f"{option.start.astimezone(user.computer.settings.zone):%m%dT%H%M}"
        user.receive(eml(event(start, uid=start)))
    best, worst = user.inbox()
    assert (best.advice, worst.advice) == ("accept", "propose")
    assert "suits you far better" in worst.why


def test_what_she_tends_to_decline_is_advised_against_with_the_counts(user):
    for week, friday in enumerate(["0305", "0312", "0319", "0326", "0402", "0409", "0416", "0423"]):
        user.join(event(f"03{week + 8 + 3 * (week > 3):02}T10", uid=f"kept {week}"))
        user.receive(eml(event(f"{friday}T15", uid=friday)))
        user.answer("decline")
    user.receive(eml(event("0430T15")))
    (item,) = user.inbox()
    assert item.advice == "decline"
    assert "you declined 8 of 8" in item.why


def test_a_series_names_its_clashes_and_can_be_accepted_without_them(user_with):
    user = user_with(event("0309T09", uid="away", hours=2, organizer=None))
    user.receive(eml(event("0302T10", "RRULE:FREQ=WEEKLY;COUNT=4")))
    (item,) = user.inbox()
    assert (item.advice, [span.start for span in item.clashes]) == ("accept", [utc(9, 9)])
    assert "1 of 4 dates: Tue 9 March" in item.why
    user.answer("accept", skip_clashes=True)
    events = user.computer.state("agenda").calendar.find("review")
    assert [event.start.day for event in events if event.busy] == [2, 16, 23]
    replies = {r["ATTENDEE"].params["PARTSTAT"]: r for _, r in map(itip_of, user.drafts())}
    assert "RECURRENCE-ID" not in replies["ACCEPTED"]
    assert replies["DECLINED"]["RECURRENCE-ID"].dt == utc(9, 9)


def test_an_endless_series_is_busy_in_far_years_and_is_written_as_a_series(user):
    user.join(event("0302T10", "RRULE:FREQ=WEEKLY"))
    user.receive(eml(event(None, at="0309T10", sequence=1), method="CANCEL"))
    with pytest.raises(Refusal, match="Review"):
        user.ask(Book(start=datetime(2035, 3, 6, 9, tzinfo=UTC)))
    (written,) = (f.read_text() for f in user.computer.home.path.rglob("*.ics"))
    assert "RRULE:FREQ=WEEKLY" in written
    assert "STATUS:CANCELLED" in written
    assert "ATTENDEE" not in written


@pytest.mark.parametrize("missing", ["obligation", "rule", "nothing"])
def test_an_unexplained_refusal_is_asked_about_once(user, missing):
    user.receive(eml(event("0303T15")))
    answered = user.answer("decline")
    assert answered.asks
    assert "Am I missing something?" in answered.text
    user.ask(ExplainAnswer(item=answered.item, missing=missing))
    assert user.busy() == (["0303T15"] if missing == "obligation" else [])
    assert ("Wednesdays" in user.ask(GetFirmRules()).text) == (missing == "rule")
    assert len(evidence(user)) == (missing == "nothing")
    user.receive(eml(event("0310T16", uid="again")))
    assert not user.answer("decline").asks


def test_a_refusal_with_a_known_cause_is_not_asked_about(user_with):
    user = user_with(SECRET)
    user.receive(eml(event()))
    assert not user.answer("decline").asks


def test_when_are_you_free_is_answered_in_their_zone_once_confirmed(user_with):
    user = user_with(SECRET)
    date = [("Date", "Sun, 28 Feb 2027 20:00:00 -0500"), ("Message-ID", "<q@example.com>")]
    mail = letter("Hello,\n\nWhen are you free on Tuesday for 45 minutes?\n", headers=date)
    user.receive(mail.as_bytes())
    user.receive(mail.as_bytes())
    (item,) = user.inbox()
    assert (item.method, len(item.times), user.drafts()) == ("QUESTION", 3, [])
    assert "UTC-05:00" in item.draft
    for time in item.times:
        assert utc(2, 13) <= time.start < utc(2, 17)
        assert time.end - time.start == timedelta(minutes=45)
        assert f"Tue 2 March {time.start - timedelta(hours=5):%H:%M}" in item.draft
    user.answer("accept")
    (draft,) = user.drafts()
    assert draft.get_content().split() == item.draft.split()
    assert (draft["Subject"], draft["In-Reply-To"]) == ("Re: Meeting", "<q@example.com>")


def test_a_draft_whose_times_were_taken_meanwhile_is_not_sent(user):
    user.receive(letter("What times work for you?").as_bytes())
    user.ask(Book(start=user.inbox()[0].times[0].start))
    with pytest.raises(Refusal, match="no longer free"):
        user.answer("accept")


def test_a_guests_reply_is_told_once_and_only_from_that_guest(user_with):
    user = user_with(event(**OURS))

    def reply(status, stamp, author=GUEST):
        guests = [f"ATTENDEE;PARTSTAT={status}:mailto:{GUEST}"]
        # Outlook names no organiser in a reply.
        return eml(event(organizer=None, guests=guests, stamp=stamp), method="REPLY", author=author)

    for mail in (reply("DECLINED", 3), reply("ACCEPTED", 2), reply("DECLINED", 3)):
        user.receive(mail)
    assert user.notices == [f'{GUEST} declined "Review", Tue 2 March 10:00–11:00.']
    assert "Not applied" in user.receive(reply("ACCEPTED", 4, "other@example.com"))
    assert (user.inbox(), user.busy()) == ([], ["0302T10"])


@pytest.mark.parametrize("answer", ["accept", "decline"])
def test_a_counter_moves_nothing_until_it_is_accepted(user_with, answer):
    user = user_with(event(**OURS))
    for start, stamp in (("0303T11", 2), ("0303T14", 3), ("0303T11", 2)):
        counter = event(start, organizer=ME, guests=[GUEST], stamp=stamp)
        user.receive(eml(counter, method="COUNTER", author=GUEST))
    (item,) = user.inbox()
    assert (item.method, item.advice, user.busy()) == ("COUNTER", "accept", ["0302T10"])
    user.answer(answer)
    (draft,) = user.drafts()
    method, sent = itip_of(draft)
    if answer == "accept":
        assert (method, sent["SEQUENCE"], sent.start) == ("REQUEST", 1, utc(3, 13))
        assert (user.busy(), len(draft["To"].addresses)) == (["0303T14"], 2)
    else:
        assert (method, draft["To"], user.busy()) == ("DECLINECOUNTER", GUEST, ["0302T10"])
    user.ask(Undo())
    assert (user.busy(), user.drafts(), len(user.inbox())) == (["0302T10"], [], 1)


def test_the_same_answer_is_not_sent_twice(user_with):
    user = user_with(event("0311T10", uid="seminar"))
    user.receive(eml(event("0304T10", "RRULE:FREQ=WEEKLY;COUNT=3")))
    user.receive(eml(event("0305T10", uid="single")))
    for repeated in (False, True):
        series = user.answer("accept", "1", skip_clashes=True)
        single = user.answer("propose", "2", when="8 march at 14:00")
        assert ("already" in series.text, "already" in single.text) == (repeated, repeated)


def test_invitations_that_wait_know_of_each_other(user_with):
    user = user_with(event("0302T09", uid="seminar"))
    for uid, start in (("a", "0302T10"), ("b", "0302T10"), ("c", "0302T09")):
        user.receive(eml(event(start, uid=uid)))
    first, second, third = user.inbox()
    assert "overlaps item 2" in first.why
    assert "overlaps item 1" in second.why
    assert third.times
    assert all(t.end <= first.start or first.end <= t.start for t in third.times)


def test_a_sender_who_is_not_the_organiser_is_always_named(user):
    assert "(sent by noreply@example.net)" in user.receive(
        eml(event(), author="noreply@example.net")
    )


@pytest.mark.parametrize("name", ["all", "hand", "1 2", "1, 2 and 3"])
def test_a_loose_name_answers_nothing(user, name):
    user.receive(eml(event(title="All hands")))
    with pytest.raises(Refusal):
        user.answer("decline", name)
    assert user.answer("decline", "all hands").item == "1"


def test_a_clash_that_arose_after_the_advice_is_not_accepted_unawares(world):
    user = User(world)
    for uid in ("one", "other"):
        user.receive(eml(event(uid=uid, title=uid)))
    user.answer("accept", "1")
    with pytest.raises(Refusal, match=r'Not accepted.*"one"'):
        user.answer("accept", "2")
    assert "Mind" in user.answer("accept", "2", force=True).text
