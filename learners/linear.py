"""Linear and mixed-integer programs, solved by HiGHS.

HiGHS and numpy are loaded at the first `minimise`, so importing this module costs nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal

lazy import highspy
lazy import numpy as np

# "feasible" and "unknown" mean that the solver stopped early, with and without a solution.
Status = Literal["optimal", "feasible", "infeasible", "unbounded", "unknown"]

# Options for small integer programs, on which these steps cost more than they save.
QUICK_SEARCH = {"mip_heuristic_run_feasibility_jump": False, "mip_allow_restart": False}


@dataclass(frozen=True)
class Solution:
    status: Status
    values: Sequence[float] = ()  # by variable; empty unless `found`
    objective: float = inf
    bound: float = -inf  # no solution costs less

    @property
    def found(self) -> bool:
        return self.status in ("optimal", "feasible")


class Program:
    """A program under construction. It can be extended and solved again."""

    def __init__(self) -> None:
        self.costs: list[float] = []  # by variable; may be changed between solves
        self.lower: list[float] = []
        self.upper: list[float] = []
        self.integer: list[bool] = []
        self._row_lower: list[float] = []
        self._row_upper: list[float] = []
        self._starts = [0]
        self._columns: list[int] = []
        self._weights: list[float] = []

    def variable(
        self, cost: float = 0, lower: float = 0, upper: float = inf, *, integer: bool = False
    ) -> int:
        """Add a variable and return its number."""
        self.costs.append(cost)
        self.lower.append(lower)
        self.upper.append(upper)
        self.integer.append(integer)
        return len(self.costs) - 1

    def binary(self, cost: float = 0) -> int:
        return self.variable(cost, 0, 1, integer=True)

    def require(
        self, terms: Mapping[int, float], *, at_least: float = -inf, at_most: float = inf
    ) -> None:
        """Bound a weighted sum of variables, given as {variable: weight}."""
        self._columns += terms
        self._weights += terms.values()
        self._starts.append(len(self._columns))
        self._row_lower.append(at_least)
        self._row_upper.append(at_most)

    def equate(self, terms: Mapping[int, float], value: float) -> None:
        self.require(terms, at_least=value, at_most=value)

    def minimise(
        self,
        *,
        seconds: float = inf,
        gap: float = 0,
        start: Iterable[float] | None = None,
        options: Mapping[str, bool | int | float | str] | None = None,
    ) -> Solution:
        """Solve within `seconds` of wall time, to a relative `gap` if there are integers.

        `start` is a known solution, one value for each variable. `options` go to HiGHS.
        """
        if not self.costs:
            rows = zip(self._row_lower, self._row_upper, strict=True)
            met = all(lower <= 0 <= upper for lower, upper in rows)
            return Solution("optimal", (), 0, 0) if met else Solution("infeasible")

        solver = highspy.Highs()  # type: ignore[no-untyped-call]
        chosen = {"output_flag": False, "threads": 1, "time_limit": float(max(seconds, 0))}
        for name, value in {**chosen, "mip_rel_gap": float(gap), **(options or {})}.items():
            if solver.setOptionValue(name, value) == highspy.HighsStatus.kError:
                raise ValueError(f"HiGHS does not accept {name} = {value!r}")
        loaded = solver.passModel(
            len(self.costs),
            len(self._row_lower),
            len(self._columns),
            int(highspy.MatrixFormat.kRowwise),
            int(highspy.ObjSense.kMinimize),
            0.0,
            np.array(self.costs, np.float64),
            np.array(self.lower, np.float64),
            np.array(self.upper, np.float64),
            np.array(self._row_lower, np.float64),
            np.array(self._row_upper, np.float64),
            np.array(self._starts, np.int32),
            np.array(self._columns, np.int32),
            np.array(self._weights, np.float64),
            np.array(self.integer, np.int32),
        )
        if loaded == highspy.HighsStatus.kError:
            raise ValueError("the program names an unknown variable or holds an invalid number")
        if start is not None:
            known = highspy.HighsSolution()
            known.col_value = list(start)
            solver.setSolution(known)
        solver.run()

        ended, info, how = solver.getModelStatus(), solver.getInfo(), highspy.HighsModelStatus
        if ended == how.kInfeasible:
            return Solution("infeasible")
        if ended == how.kUnbounded:
            return Solution("unbounded")
        if ended == how.kUnboundedOrInfeasible:
            return self._unbounded_or_infeasible(seconds)
        if info.primal_solution_status != int(highspy.SolutionStatus.kSolutionStatusFeasible):
            return Solution("unknown")
        objective, optimal = info.objective_function_value, ended == how.kOptimal
        bound = info.mip_dual_bound if any(self.integer) else objective if optimal else -inf
        values = solver.getSolution().col_value
        return Solution("optimal" if optimal else "feasible", values, objective, bound)

    def _unbounded_or_infeasible(self, seconds: float) -> Solution:
        """Presolve may not say which. Without costs, nothing is unbounded."""
        if not any(self.costs):
            return Solution("infeasible")
        costs, self.costs = self.costs, [0] * len(self.costs)
        try:
            free = self.minimise(seconds=seconds)
        finally:
            self.costs = costs
        return Solution("unbounded") if free.found else free
