import pytest

from paribus.config.refusal import Refusal
from paribus.daemon.messages import pagoda
from paribus.daemon.messages.pagoda import FeatureRange, GetTheory, Observe, Predict

LAMP = pagoda.DeclareSubject(
    subject="lamp",
    features=[FeatureRange(name="lux", values=(0, 50, 200, 1000), ordered=True)],
    goal=FeatureRange(name="lamp", values=("on", "off")),
)


def watch_the_lamp(computer, count):
    for number in range(count):
        lux = number * 37 % 400 + 0.5
        outcome = "on" if lux < 50 else "off"
        computer.ask(Observe(subject="lamp", situation={"lux": lux}, outcome=outcome))


@pytest.mark.parametrize("count", [40, 260])  # before and after the agent is first stored whole
def test_a_theory_is_learned_and_survives_a_restart(computer, count):
    computer.ask(LAMP)
    watch_the_lamp(computer, count)
    theory = computer.ask(GetTheory(subject="lamp"))
    assert theory.text.startswith("If lux is 0: lamp is on") and theory.observations == count
    computer.restart()
    assert computer.ask(LAMP) == theory
    prediction = computer.ask(Predict(subject="lamp", situation={"lux": 12}))
    assert prediction.outcome == "on" and prediction.rules == theory.rules[:1]


def test_a_balanced_prediction_names_a_rare_outcome_where_it_is_least_rare(computer):
    history = [
        pagoda.PastObservation(situation={"lux": lux}, outcome=outcome, times=times)
        for lux, outcome, times in ((0, "on", 10), (0, "off", 20), (200, "off", 300))
    ]
    computer.ask(LAMP.model_copy(update={"history": tuple(history)}))
    for lux, balanced, outcome in (0, False, "off"), (0, True, "on"), (200, True, "off"):
        query = Predict(subject="lamp", situation={"lux": lux}, balanced=balanced)
        assert computer.ask(query).outcome == outcome


def test_the_best_action_comes_from_history(computer):
    history = [
        pagoda.PastObservation(situation={"lux": lux}, action=action, outcome=joy, times=9)
        for lux, action, joy in ((0, "on", 1), (0, "off", 0), (200, "on", 0), (200, "off", 1))
    ]
    goal = FeatureRange(name="joy", values=(0, 1))
    changes = {"goal": goal, "actions": ("on", "off"), "history": tuple(history)}
    computer.ask(LAMP.model_copy(update=changes))
    for lux, action in (3, "on"), (300, "off"):
        for explore in False, True:
            query = pagoda.ChooseAction(subject="lamp", situation={"lux": lux}, explore=explore)
            assert computer.ask(query).action == action


def test_what_was_learned_is_lost_only_on_request(computer):
    computer.ask(LAMP)
    watch_the_lamp(computer, 5)
    with pytest.raises(Refusal, match="declared differently"):
        computer.ask(LAMP.model_copy(update={"features": ()}))
    with pytest.raises(Refusal, match="no value 'dim'"):
        computer.ask(Observe(subject="lamp", situation={}, outcome="dim"))
    assert computer.ask(GetTheory(subject="lamp")).observations == 5
    assert computer.ask(LAMP.model_copy(update={"afresh": True})).observations == 0
    with pytest.raises(Refusal, match="Nothing has been observed"):
        computer.ask(Predict(subject="lamp", situation={}))
    computer.ask(pagoda.ForgetSubject(subject="lamp"))
    assert computer.ask(pagoda.ListSubjects()).subjects == []
    with pytest.raises(Refusal, match="No subject"):
        computer.ask(GetTheory(subject="lamp"))
