"""What the planner refuses, each with a one-line message that names the cause."""


class PlanningError(ValueError):
    """A model, a state or a request that the planner cannot use."""


class TooLarge(PlanningError):
    """The problem needs more memory than is allowed."""

    def __init__(self, reason: str, needed: float, limit: float) -> None:
        super().__init__(f"{reason}: that needs over {_size(needed)}; the limit is {_size(limit)}")


class Irrevisable(PlanningError):
    """An F-value does not hold enough information for this revision."""


def _size(count: float) -> str:
    """Rounded down."""
    return f"{count * 10 // 2**30 / 10:,.1f} GB" if count >= 2**30 else f"{count // 2**20:,.0f} MB"
