"""The agenda service: the handlers of every module in this package, on one state."""

from ...daemon.service import Service, handlers_in
from .state import Agenda

SERVICE = Service("agenda", Agenda, handlers_in(__name__.rpartition(".")[0]))
