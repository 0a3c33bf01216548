"""The peers connector: the handlers of every module in this package."""

from ...service import Service, handlers_in
from .state import Post

SERVICE = Service("peers", Post, handlers_in(__name__.rpartition(".")[0]))
