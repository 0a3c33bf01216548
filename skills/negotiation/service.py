"""The negotiation service, which acts for the organiser. A guest's side is in the agenda."""

from ...daemon.service import Service, handlers_in
from .state import Desk

SERVICE = Service("negotiation", Desk, handlers_in(__name__.rpartition(".")[0]))
