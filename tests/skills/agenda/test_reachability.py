from datetime import UTC, datetime, timedelta
from statistics import fmean

import pytest

from paribus.config.settings import Settings
from paribus.daemon.messages.agenda import Book
from paribus.daemon.messages.base import Command, Reply
from paribus.daemon.messages.invitations import AnswerWithdrawn, InvitationAnswered
from paribus.daemon.messages.notices import ReadNotices
from paribus.daemon.messages.reachability import (
    CloseQuestion,
    GetReachability,
    HoldQuestion,
    QuestionAsked,
    ReportActivity,
    ReportPresence,
)
from paribus.daemon.service import Service, handles
from paribus.learners.scheduling.intervals import lasting
from paribus.simulator.routines import put_questions
from paribus.skills.agenda.reachability import decline_pattern
from paribus.skills.assembly import skills


def paris(day, hour, minute=0):
    return datetime(2027, 3, 1, hour - 1, minute, tzinfo=UTC) + timedelta(days=day - 1)


def come_in_after_lunch(world, computer):
    """For a week, a sensor finds her only from 14:00."""
    for day in range(1, 6):
        for hour, present in (9, False), (12, False), (14, True), (18, False):
            world.advance(paris(day, hour))
            computer.ask(ReportPresence(present=present))
    world.advance(paris(8, 9, 10))


def test_with_nothing_learned_a_question_waits_only_for_meetings_and_the_night(world, computer):
    asked = computer.follow(QuestionAsked)
    computer.ask(HoldQuestion(key="a", text="First?"))
    assert [question.key for question in asked] == ["a"]
    computer.ask(Book(start=paris(1, 10), minutes=60, title="Budget"))
    world.advance(paris(1, 10, 15))
    assert computer.ask(GetReachability()).next == paris(1, 11)
    world.advance(paris(5, 20))
    assert computer.ask(GetReachability()).next == paris(8, 9)


def test_a_question_is_held_until_the_learned_time_even_with_the_skill_down(world, computer):
    come_in_after_lunch(world, computer)
    computer.restart(only=["agenda"])
    asked = computer.follow(QuestionAsked)
    computer.ask(HoldQuestion(key="a", text="Mornings or afternoons?"))
    assert computer.ask(GetReachability()).text.splitlines() == [
        "From 14:00: I ask (of 40 half-hours, there in 40 and away in 0).",
        "Otherwise: I wait (of 50 half-hours, there in 0 and away in 50).",
        "I am holding 1 question until Mon 8 March 14:00.",
    ]
    world.advance(paris(8, 13, 59))
    assert not asked
    world.advance(paris(8, 14))
    assert len(asked) == 1 and "Mornings or afternoons?" in computer.ask(ReadNotices()).notices


@pytest.mark.parametrize("sign", [ReportActivity(), ReportPresence(present=True)])
def test_a_sign_of_her_releases_a_question_at_a_poor_time(world, computer, sign):
    come_in_after_lunch(world, computer)
    asked = computer.follow(QuestionAsked)
    computer.ask(HoldQuestion(key="a", text="?"))
    assert not asked
    computer.ask(sign)
    assert len(asked) == 1


def test_a_deadline_overrides_absence_and_a_withdrawn_question_is_never_asked(world, computer):
    asked = computer.follow(QuestionAsked)
    computer.ask(ReportPresence(present=False))
    computer.ask(HoldQuestion(key="urgent", text="?", latest=paris(1, 9, 40)))
    computer.ask(HoldQuestion(key="moot", text="?"))
    world.advance(paris(1, 9, 40))
    assert [question.key for question in asked] == ["urgent"]
    computer.ask(CloseQuestion(key="moot", answered=False))
    world.advance(paris(3, 12))
    assert len(asked) == 1


@pytest.mark.parametrize(("latest", "due"), [((11, 0), (9, 10)), ((16, 0), (14, 0))])
def test_a_question_with_a_deadline_waits_only_for_a_better_time_before_it(
    world, computer, latest, due
):
    come_in_after_lunch(world, computer)
    asked = computer.follow(QuestionAsked)
    computer.ask(HoldQuestion(key="a", text="?", latest=paris(8, *latest)))
    assert bool(asked) == (world.now == paris(8, *due))
    world.advance(paris(8, *due))
    assert len(asked) == 1


def test_holding_halves_the_unanswered_questions_of_people_with_routines():
    questions = [question for seed in range(4) for question in put_questions(seed, weeks=10)]
    held = fmean(not question.answered for question in questions)
    assert held < fmean(not question.answered_at_once for question in questions) / 2


def test_the_chat_says_when_one_is_reachable(paribus):
    assert "in working hours" in paribus("chat", input="When am I reachable?\n")


class Announce(Command[Reply]):
    topic = "inbox/announce"
    event: InvitationAnswered | AnswerWithdrawn


@handles
def announce(state: None, command: Announce, now: datetime):
    yield command.event


def test_a_pattern_of_declines_is_cited_with_counts_and_follows_undo(world):
    inbox = Service("inbox", lambda context: None, [announce])
    computer = world.add(Settings(me="me@example.org", timezone="Europe/Paris"), [*skills(), inbox])

    def answer(day, hour, choice, clashed=False):
        start, end = lasting(paris(day, hour), 60)
        event = InvitationAnswered(
            item=f"{day} {hour}",
            start=start,
            end=end,
            organizer="colleague@example.org",
            recurring=False,
            answer=choice,
            clashed=clashed,
            by_user=True,
        )
        computer.ask(Announce(event=event))

    def pattern(day):
        slot = lasting(paris(day, 11), 60)
        return decline_pattern(computer.state("agenda"), slot, "colleague@example.org")

    for hour in range(10, 15):
        for day in range(1, 6):
            answer(day, hour, "decline" if day == 5 else "accept")
        answer(8, hour, "decline", clashed=True)
    assert pattern(12) == "you declined 5 of 5 invitations on Fridays"
    assert pattern(8) is None
    for hour in range(10, 13):
        computer.ask(Announce(event=AnswerWithdrawn(item=f"5 {hour}")))
    assert pattern(12) is None
