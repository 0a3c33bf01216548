import pytest
from pytest import approx

from paribus.config.refusal import Refusal
from paribus.daemon.messages.learning import GetLearnedActions, ReportTransitions, SeenTransition
from paribus.daemon.messages.planner import (
    ForgetModel,
    GetPlannedAction,
    PolicyComputed,
    ReviseModel,
    SubmitModel,
)
from paribus.learners.mdp import Policy


def asking(name, probability):
    return {"name": name, "effect": [{"chance": [[probability, "agreed"]]}, {"reward": -1}]}


def submit(computer, name="colleague", spare=0, **options):
    model = {
        "variables": ["agreed", *(f"spare{number}" for number in range(spare))],
        "actions": [asking("mail", 0.6), asking("chat", 0.4)],
        "goal": "agreed",
        "goal_reward": 10,
    }
    return computer.ask(SubmitModel(name=name, model=model, discount=0.9, **options))


def report(computer, ignored=0, agreed=0, action="mail", name="colleague", **options):
    seen = [
        SeenTransition(state=[], action=action, next_state=after)
        for after in [[]] * ignored + [["agreed"]] * agreed
    ]
    return computer.ask(ReportTransitions(name=name, transitions=seen, **options))


def advice(computer):
    return computer.ask(GetPlannedAction(name="colleague", state=[])).action


def value(probability):
    return (10 * probability - 1) / (1 - 0.9 * (1 - probability))


def test_a_report_is_answered_with_the_revised_policy(computer):
    submit(computer)
    computed = computer.follow(PolicyComputed)
    assert advice(computer) == "mail"
    reply = report(computer, ignored=4)
    assert (reply.changed, reply.solving) == (["mail"], False)
    assert Policy.from_json(reply.policy).action([]) == advice(computer) == "chat"
    assert [event.value for event in computed] == [reply.value] == [approx(value(0.4))]


def test_what_was_learned_outlives_a_restart_and_prints_as_ppddl(computer):
    submit(computer)
    report(computer, agreed=2)
    computer.restart()
    assert report(computer, agreed=2).value == approx(value((2.4 + 4) / 8))
    learned = computer.ask(GetLearnedActions(name="colleague"))
    assert learned.transitions == {"mail": 4}
    assert "(:action mail" in learned.text
    assert "0.8" in learned.text or "0.7999" in learned.text


def test_a_repeated_report_counts_once(computer):
    submit(computer)
    seen = [SeenTransition(state=[], action="mail", next_state=[])]
    for _ in range(2):
        computer.ask(ReportTransitions(name="colleague", transitions=seen), id="same")
    assert computer.ask(GetLearnedActions(name="colleague")).transitions == {"mail": 1}


def test_a_loose_tolerance_is_met_by_revision_alone(computer):
    submit(computer, tolerance=0.5)
    reply = report(computer, agreed=1, strength=100)
    assert 0.01 < reply.error <= 0.5  # solving would have come a hundred times closer
    assert reply.value == approx(value(61 / 101), abs=reply.error)


def test_a_large_model_is_solved_by_a_job(computer):
    submit(computer, spare=12)
    reply = report(computer, ignored=4)
    assert (reply.solving, reply.policy) == (True, None)
    assert advice(computer) == "chat"
    report(computer, agreed=12)
    assert report(computer).value == approx(value((2.4 + 12) / 20))


def test_a_new_guess_keeps_the_transitions_and_forgetting_erases_them(computer):
    submit(computer)
    report(computer, agreed=4)
    computer.ask(ReviseModel(name="colleague", actions=[asking("mail", 0.2)]))
    assert report(computer).value == approx(value((0.8 + 4) / 8))
    submit(computer)
    assert report(computer).value == approx(value((2.4 + 4) / 8))
    assert report(computer, strength=16).value == approx(value((9.6 + 4) / 20))
    computer.ask(ForgetModel(name="colleague"))
    submit(computer)
    assert computer.ask(GetLearnedActions(name="colleague")).transitions == {}


def test_with_visits_the_policy_tries_what_it_does_not_know(computer):
    submit(computer)
    report(computer, agreed=2, visits=2)
    assert advice(computer) == "chat"
    reply = report(computer, ignored=2, action="chat")
    assert advice(computer) == "mail"
    assert reply.value == approx(value((2.4 + 2) / 6))


def test_many_models_are_kept_apart(computer):
    for number in range(20):
        submit(computer, f"colleague {number}")
    for _ in range(2):
        for number in range(20):
            reply = report(computer, agreed=number, name=f"colleague {number}")
    assert reply.value == approx(value((2.4 + 38) / 42))


@pytest.mark.parametrize(
    ("name", "action", "state", "cause"),
    [
        ("nobody", "mail", [], "no model named 'nobody'"),
        ("colleague", "phone", [], "'phone' is not an action"),
        ("colleague", "mail", ["late"], "'late' is not a variable"),
    ],
)
def test_a_faulty_report_is_refused_whole(computer, name, action, state, cause):
    submit(computer)
    good = SeenTransition(state=[], action="mail", next_state=[])
    bad = SeenTransition(state=state, action=action, next_state=[])
    with pytest.raises(Refusal, match=cause):
        computer.ask(ReportTransitions(name=name, transitions=[good, bad]))
    assert computer.ask(GetLearnedActions(name="colleague")).transitions == {}
