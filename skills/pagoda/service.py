"""The PAGODA service: the handlers of every module in this package, on one state."""

from ...daemon.service import Service, handlers_in
from .subjects import Subjects

SERVICE = Service("pagoda", Subjects, handlers_in(__name__.rpartition(".")[0]))
