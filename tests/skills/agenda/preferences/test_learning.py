from datetime import date, timedelta

import pytest
from calendar_files import configure, write_calendar
from habitual import AFTERNOON, MONDAY, MORNING, PARIS, WEEK, meetings

from paribus.config.refusal import Refusal
from paribus.daemon.connectors.calendars.series import single_event
from paribus.daemon.messages.agenda import Book, Suggest, Undo
from paribus.daemon.messages.preferences import (
    AnswerPreferenceQuestion,
    Backtest,
    ComparePreferences,
    CorrectPreference,
    ExplainOrder,
    GetBestTime,
    GetPreferences,
    GiveFeedback,
    NextPreferenceQuestion,
    PreferenceQuestionPosed,
    StatePreference,
)
from paribus.daemon.messages.rules import AddFirmRule
from paribus.learners.scheduling.taste.model import Taste

NEXT_WEEK = {"from_day": date(2027, 3, 8), "to_day": date(2027, 3, 13)}


def read(computer, events):
    agenda = computer.state("agenda")
    for e in events:
        agenda.calendar.put("work", single_event(e.uid, e.start, e.end, e.title, e.attendees))
    return agenda.preferences.learn_history(computer.world.now)


@pytest.fixture
def busy(computer):
    """She meets on Tuesday and Thursday afternoons."""
    assert read(computer, meetings("Sync", (1, 3), AFTERNOON)) == 60
    return computer


def offers(computer, **fields):
    options = computer.ask(Suggest(**NEXT_WEEK, **fields)).options
    return [option.start.astimezone(PARIS) for option in options]


def at(day, hour):
    return MONDAY + timedelta(days=day, hours=hour)


def rule_on(computer, word):
    return next(rule for rule in computer.ask(GetPreferences()).rules if word in rule.sentence)


def hours_of_best(computer):
    return {start.hour for start in offers(computer, all=True)[:12]}


def test_habits_are_listed_with_their_evidence(busy):
    rule = rule_on(busy, "Afternoon")
    assert rule.sentence.startswith("Afternoon (14:00–17:00) over")
    assert (rule.agreeing, rule.tested, rule.status) == (60, 60, "confident")
    assert rule_on(busy, "Tuesday").sentence.startswith("Tuesday or Thursday over")


def test_a_few_picks_outweigh_a_long_history(busy):
    for week in (2, 3, 4, 5):
        busy.ask(Book(start=at(7 * week, 10), over=offers(busy)))
    assert (offers(busy)[0].weekday(), offers(busy)[0].hour) == (0, 10)


def test_a_booking_that_nobody_chose_or_that_was_undone_is_no_evidence(computer):
    computer.ask(Book(start=at(15, 15), chosen=False))
    computer.ask(Book(start=at(16, 15)))
    assert offers(computer)[0].hour == 15
    computer.ask(Undo())
    assert computer.ask(GetPreferences()).choices == 0
    assert offers(computer)[0] == at(7, 9)


def test_a_restart_gives_the_same_ranking_without_a_fit(busy, monkeypatch):
    busy.ask(Book(start=at(14, 10), title="Budget"))
    before = offers(busy, all=True, title="Budget")
    busy.restart()
    monkeypatch.delattr(Taste, "refit")
    assert offers(busy, all=True, title="Budget") == before
    assert read(busy, meetings("One more", [4], [11], [-1], 1)) == 61


def test_a_saved_fit_that_cannot_be_read_is_made_again(busy):
    busy.store("agenda").db.execute("""UPDATE preference_fit SET fit = '{"keys": []}'""")
    busy.restart()
    assert hours_of_best(busy) <= {*AFTERNOON}


def test_meetings_are_learned_from_as_they_pass(computer, world, tmp_path):
    path = write_calendar(tmp_path / "work.ics", ("20270301T150000", "20270301T160000", "Sync"))
    configure(computer, calendars={"work": {"source": str(path)}})
    assert computer.ask(GetPreferences()).meetings == 0
    world.advance(timedelta(hours=13))
    assert computer.ask(GetPreferences()).meetings == 1


def test_what_left_the_calendar_is_forgotten(busy):
    busy.state("agenda").calendar.clear("work")
    assert read(busy, []) == 0
    assert offers(busy)[0] == at(7, 9)


def test_a_dropped_rule_stays_dropped_until_it_is_restored(busy):
    busy.ask(CorrectPreference(number=rule_on(busy, "Afternoon").number, action="drop"))
    read(busy, meetings("Review", (1, 3), AFTERNOON, range(-40, -20)))
    busy.restart()
    rules = [rule for rule in busy.ask(GetPreferences()).rules if "fternoon" in rule.sentence]
    assert [rule.status for rule in rules] == ["dropped"]
    assert hours_of_best(busy) - {*AFTERNOON}
    busy.ask(CorrectPreference(number=rules[0].number, action="restore"))
    assert hours_of_best(busy) <= {*AFTERNOON}


def test_a_reversed_rule_turns_the_ranking_and_can_be_undone(busy):
    busy.ask(CorrectPreference(number=rule_on(busy, "Tuesday").number, action="reverse"))
    assert offers(busy)[0].weekday() in (0, 2, 4)
    busy.ask(Undo())
    assert offers(busy)[0].weekday() in (1, 3)


def test_a_pinned_rule_survives_contrary_evidence(busy):
    busy.ask(CorrectPreference(number=rule_on(busy, "Afternoon").number, action="pin"))
    busy.state("agenda").calendar.clear("work")
    read(busy, meetings("Other", WEEK, MORNING))
    assert offers(busy)[0].hour in AFTERNOON


def test_a_number_that_was_not_listed_is_refused(busy):
    with pytest.raises(Refusal, match="no preference 40"):
        busy.ask(CorrectPreference(number=40, action="pin"))


def test_a_statement_holds_for_its_meetings_until_she_keeps_choosing_otherwise(busy):
    busy.ask(StatePreference(text="I prefer mornings for interviews"))
    assert offers(busy, title="Interview")[0].hour in MORNING
    assert offers(busy, title="Sync")[0].hour in AFTERNOON
    for week in range(2, 7):
        busy.ask(Book(start=at(7 * week + 1, 15), title="Interview"))
    assert offers(busy, title="Interview")[0].hour in AFTERNOON
    assert rule_on(busy, "“interview” meetings: morning").status == "lapsed"


def test_feedback_moves_the_next_suggestion_and_not_the_booking(computer):
    computer.ask(Book(start=at(1, 9), chosen=False))
    assert "I moved nothing" in computer.ask(GiveFeedback(text="thursday at 4pm")).text
    assert (offers(computer)[0].weekday(), offers(computer)[0].hour) == (3, 16)


def test_feedback_needs_a_time_to_compare_with(computer):
    with pytest.raises(Refusal, match="Better than which time"):
        computer.ask(GiveFeedback(better=at(1, 9)))


@pytest.mark.parametrize(
    ("text", "verdict", "winner"),
    [
        ("Monday morning or Tuesday at 3pm", "dominates", 2),
        ("Monday at 3pm or Tuesday morning", "incomparable", None),
        ("Monday or Wednesday", "unknown", None),
        ("Thursday or mornings", "likely", 1),
    ],
)
def test_comparisons_say_how_they_are_known(busy, text, verdict, winner):
    answer = busy.ask(ComparePreferences(text=text))
    assert (answer.verdict, answer.winner) == (verdict, winner)


def test_the_best_time_is_named_only_when_it_is_known(computer):
    assert "do not know" in computer.ask(GetBestTime(text="for an interview")).text
    read(computer, meetings("Interview", [2], MORNING) + meetings("Sync", WEEK, AFTERNOON))
    assert "Wednesday" in computer.ask(GetBestTime(text="for an interview")).text


def test_why_one_time_is_over_another(busy):
    text = busy.ask(ExplainOrder(first=at(7, 15), second=at(8, 15), minutes=30)).text
    assert text.startswith("In fact Tue 9 March 15:00 ranks above Mon 8 March 15:00: Tuesday")


def test_questions_are_about_possible_times_and_stop_when_she_is_known(computer):
    computer.ask(AddFirmRule(text="never before 11"))
    for _ in range(60):
        question = computer.ask(NextPreferenceQuestion())
        if question.key is None:
            break
        starts = [option.start.astimezone(PARIS) for option in question.options]
        assert all(start.hour >= 11 and start.weekday() < 5 for start in starts)
        best = max(starts, key=lambda s: -abs(s.hour - 15) - abs(s.weekday() - 3) - s.minute / 99)
        computer.ask(AnswerPreferenceQuestion(answer="abcd"[starts.index(best)]))
        computer.world.advance(timedelta(seconds=2))
    assert question.key is None
    assert (offers(computer)[0].weekday(), offers(computer)[0].hour) == (3, 15)


@pytest.mark.parametrize(("answer", "evidence"), [("skip", 0), ("dont-care", 1)])
def test_skipping_and_not_caring_are_answers(computer, answer, evidence):
    first = computer.ask(NextPreferenceQuestion())
    assert computer.ask(NextPreferenceQuestion()) == first
    computer.ask(AnswerPreferenceQuestion(answer=answer, key=first.key))
    assert not {*computer.ask(NextPreferenceQuestion()).options} & {*first.options}
    assert computer.ask(GetPreferences()).choices == evidence
    with pytest.raises(Refusal, match="not open"):
        computer.ask(AnswerPreferenceQuestion(answer="a", key=first.key))


def test_unprompted_questions_keep_to_the_budget_and_thin_out_when_ignored(computer, world):
    posed = computer.follow(PreferenceQuestionPosed)
    world.advance(timedelta(days=1))
    assert not posed  # no questionnaire
    read(computer, meetings("Sync", WEEK, range(9, 18), range(-3, 0)))
    world.advance(timedelta(hours=18))
    computer.ask(AnswerPreferenceQuestion(answer="a"))
    world.advance(timedelta(hours=12))
    assert len(posed) == 1
    world.advance(timedelta(days=10))
    assert 3 <= len(posed) <= 4


def test_a_backtest_beats_the_earliest_time_on_a_habit(busy):
    result = busy.ask(Backtest())
    scores = {score.method: score.mean_reciprocal_rank for score in result.scores}
    assert result.meetings == 60
    assert scores["Paribus"] > 4 * scores["Earliest free"]


def test_a_backtest_needs_a_past(computer):
    with pytest.raises(Refusal, match="too few"):
        computer.ask(Backtest())
