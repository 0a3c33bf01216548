"""The planner service: the handlers of every module in this package, on one state."""

from ...daemon.service import Service, handlers_in
from .state import Planner

SERVICE = Service("planner", Planner, handlers_in(__name__.rpartition(".")[0]))
