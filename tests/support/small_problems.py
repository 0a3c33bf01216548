"""Two small planning problems."""

FERRY = """\
; A ferry that may sink, or a slow but safe bridge once its toll is found.
(define (domain river)
  (:requirements :typing :probabilistic-effects :negative-preconditions :rewards)
  (:types bank)
  (:predicates (at ?b - bank) (across ?a ?b - bank) (toll) (searched))
  (:action ferry
    :parameters (?from ?to - bank)
    :precondition (and (at ?from) (across ?from ?to))
    :effect (and (not (at ?from)) (decrease (reward) 1) (probabilistic 3/5 (at ?to))))
  (:action search
    :precondition (not (searched))
    :effect (and (searched) (probabilistic .5 (toll))))
  (:action bridge
    :parameters (?from ?to - bank)
    :precondition (and (at ?from) (across ?from ?to) (toll))
    :effect (and (not (at ?from)) (at ?to))))
(define (problem cross)
  (:domain river)
  (:objects west east - bank)
  (:init (at west) (across west east))
  (:goal (at east))
  (:goal-reward 10))
"""

WEATHER = {"chance": [[0.3, "rain"], [0.7, {"not": "rain"}]]}


def carry(cost):
    return {"name": "carry", "effect": ["umbrella", WEATHER, {"reward": -cost}]}


UMBRELLA = {
    "variables": ["rain", "umbrella"],
    "actions": [
        carry(1),
        {"name": "leave", "effect": [{"not": "umbrella"}, WEATHER]},
    ],
    "goal": ["rain", {"not": "umbrella"}],
    "goal_reward": -2,
}
