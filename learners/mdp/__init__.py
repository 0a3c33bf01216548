"""Planning in factored Markov decision processes (Zanuttini 2011, 2.4 and chapter 5).

docs/planner.md is the guide. Importing this loads numpy, but not numba.
"""

from .budget import Budget
from .conflicts import Conflict, conflicts
from .effects import NOTHING, Effect, Reward, assign, chance, successors, together, when
from .errors import Irrevisable, PlanningError, TooLarge
from .forms import action_from_json, action_to_json, model_from_json, model_to_json
from .formulas import FALSE, TRUE, Formula, Literal, all_of, any_of, holds, negate, term
from .fvalues import FValue
from .lookahead import Lookahead
from .model import Action, Criterion, MaxProbability, MaxReward, Model, StateCodes
from .policy import Policy
from .ppddl.reader import Reading, parse_ppddl, read_ppddl
from .ppddl.syntax import PPDDLError
from .ppddl.writer import write_action, write_ppddl
from .representations import (
    BayesianNetwork,
    Case,
    ExplicitMDP,
    Outcome,
    Split,
    StripsOperator,
    Transition,
)
from .simulation import Run, simulate
from .solving import solve

__all__ = [
    "FALSE",
    "NOTHING",
    "TRUE",
    "Action",
    "BayesianNetwork",
    "Budget",
    "Case",
    "Conflict",
    "Criterion",
    "Effect",
    "ExplicitMDP",
    "FValue",
    "Formula",
    "Irrevisable",
    "Literal",
    "Lookahead",
    "MaxProbability",
    "MaxReward",
    "Model",
    "Outcome",
    "PPDDLError",
    "PlanningError",
    "Policy",
    "Reading",
    "Reward",
    "Run",
    "Split",
    "StateCodes",
    "StripsOperator",
    "TooLarge",
    "Transition",
    "action_from_json",
    "action_to_json",
    "all_of",
    "any_of",
    "assign",
    "chance",
    "conflicts",
    "holds",
    "model_from_json",
    "model_to_json",
    "negate",
    "parse_ppddl",
    "read_ppddl",
    "simulate",
    "solve",
    "successors",
    "term",
    "together",
    "when",
    "write_action",
    "write_ppddl",
]
