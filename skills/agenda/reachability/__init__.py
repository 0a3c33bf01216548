"""What the PAGODA skill learns for the agenda: when the user answers, and what she declines.

The agenda keeps the evidence and the last rules that came back, so it works while the skill is
down.
"""

from .declines import decline_pattern
from .routine import next_reachable, reachable

__all__ = ["decline_pattern", "next_reachable", "reachable"]
