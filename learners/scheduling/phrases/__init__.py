"""Everyday English about time. A reader returns what it understood, asks, or refuses.

No word that may be about time is ever dropped: what is left over becomes the title only after
`titles.leftover` has found it harmless.
"""

from .firm import read_rules
from .requests import (
    Phrase,
    TaskPhrase,
    read_days,
    read_deadline,
    read_length,
    read_phrase,
    read_task,
)
from .scanner import Ambiguous, Unreadable

__all__ = [
    "Ambiguous",
    "Phrase",
    "TaskPhrase",
    "Unreadable",
    "read_days",
    "read_deadline",
    "read_length",
    "read_phrase",
    "read_rules",
    "read_task",
]
