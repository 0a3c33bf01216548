"""Taking back the last thing that the user did."""

from datetime import datetime

from ...config.refusal import Refusal
from ...daemon.messages.agenda import Undo
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from .state import Agenda


@handles
def undo(agenda: Agenda, command: Undo, now: datetime) -> Outputs:
    # Only the latest: if that has expired, going further back would surprise.
    for key, reversal in agenda.reversals.items()[-1:]:
        if reversal.expires > now:
            agenda.reversals.delete(key)
            yield reversal.message
            return
    raise Refusal("There is nothing recent to undo.")
