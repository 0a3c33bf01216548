"""The mail connector as a service."""

from ...service import Service, handlers_in
from . import receiving, sending
from .state import Mailroom

SERVICE = Service("mail", Mailroom, handlers_in(receiving.__name__, sending.__name__))
