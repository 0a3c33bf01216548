"""The rules of the RALPH worlds (sections 3.1 and 7.2, appendix C).

The thesis does not give the smell's formula, the nasties' sight or the order of events in a tick.
docs/ralph.md says what is assumed here.
"""

from collections import deque
from dataclasses import dataclass
from random import Random
from typing import Literal

from ...learners.pagoda.features import Feature, Value

Cell = tuple[int, int]
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # clockwise from north
FORWARD, LEFT, RIGHT = "move-forward", "turn-left", "turn-right"
MUNCH, ZAP, GRASP = "munch", "zap", "grasp"
EFFORT, BUMP, MEAL, ZAPPING, BITE = -10, -1, 100, -150, -50
LARGEST = 50
STRONGEST_SMELL = 120


@dataclass(frozen=True)
class Layout:
    """What a world holds. `size` is the side of the interior, inside the outer wall."""

    size: int = 5
    cupcakes: int = 1
    walls: int = 0
    nasties: int = 0
    portions: int = 3
    regrows: bool = True
    grasping: bool = False
    sight: Literal["line", "all-round"] = "line"

    def __post_init__(self) -> None:
        if not 2 <= self.size <= LARGEST:
            raise ValueError(f"a world's size must be from 2 to {LARGEST}")
        if min(self.cupcakes, self.walls, self.nasties) < 0 or self.portions < 1:
            raise ValueError("a world cannot hold a negative number of things, or empty cupcakes")
        if self.cupcakes + self.walls + self.nasties + 2 > self.size**2:
            raise ValueError(f"a world of size {self.size} has no room for so many things")

    @property
    def actions(self) -> tuple[str, ...]:
        return FORWARD, LEFT, RIGHT, MUNCH, GRASP if self.grasping else ZAP

    @property
    def utility(self) -> Feature:
        deeds = [0, BUMP, MEAL] + [ZAPPING] * bool(self.nasties)
        bites = range(min(self.nasties, len(HEADINGS)) + 1)
        values = {EFFORT + deed + BITE * count for deed in deeds for count in bites}
        return Feature("Δu", sorted(values), ordered=True)

    @property
    def sensors(self) -> list[Feature]:
        """What the agent is told of the world: the range of each sensor."""
        groups = {"inanimate-object": ("wall", "food")}
        sensors = [
            Feature("vision", ("wall", "food", "nasty"), groups=groups),
            Feature("distance", range(not self.grasping, self.size + 1), ordered=True),
        ]
        if not self.grasping:
            for name, most in (
                ("food-smell", 10 + 10 * self.cupcakes),
                ("nasty-smell", 10 * self.nasties),
            ):
                sensors.append(Feature(name, range(min(most, STRONGEST_SMELL) + 1), ordered=True))
        return [*sensors, self.utility]


WORLDS = ("small-food", "nasties", "grasp")


def layout_of(world: str, size: int | None = None) -> Layout:
    """A named world. The nasties world keeps its density of walls and food at any size."""
    if world == "nasties":
        size = 10 if size is None else size
        cupcakes, walls = max(1, round(size**2 * 0.1)), round(size**2 * 0.08)
        return Layout(size, cupcakes, walls, nasties=2, regrows=False)
    if world == "grasp":
        return Layout(3 if size is None else size, portions=1, grasping=True)
    if world == "small-food":
        return Layout(5 if size is None else size)
    raise ValueError(f"there is no world called {world!r}; choose from {', '.join(WORLDS)}")


@dataclass
class Creature:
    cell: Cell
    heading: int

    def ahead(self, steps: int = 1) -> Cell:
        across, down = HEADINGS[self.heading]
        return self.cell[0] + across * steps, self.cell[1] + down * steps

    def turn(self, quarters: int) -> None:
        self.heading = (self.heading + quarters) % 4


class World:
    """A grid with ralph, cupcakes, walls and nasties, placed at random."""

    def __init__(self, layout: Layout, random: Random) -> None:
        self.layout, self.random = layout, random
        cells = [(x, y) for x in range(layout.size) for y in range(layout.size)]
        random.shuffle(cells)
        self.ralph = Creature(cells[-1], random.randrange(4))
        self.floor = cells[layout.walls :]
        self._floor = set(self.floor)
        things = iter(self.floor)
        self.food = {next(things): layout.portions for _ in range(layout.cupcakes)}
        self.nasties = [Creature(next(things), random.randrange(4)) for _ in range(layout.nasties)]
        self.held = 0  # portions in hand
        self.utility = EFFORT

    def is_wall(self, cell: Cell) -> bool:
        return cell not in self._floor

    def nasty_at(self, cell: Cell) -> Creature | None:
        return next((nasty for nasty in self.nasties if nasty.cell == cell), None)

    def _blocked(self, cell: Cell) -> bool:
        return self.is_wall(cell) or self.nasty_at(cell) is not None

    def _free_cell(self) -> Cell:
        taken = {self.ralph.cell, *self.food, *(nasty.cell for nasty in self.nasties)}
        return self.random.choice([cell for cell in self.floor if cell not in taken])

    def senses(self) -> dict[str, Value]:
        distance = 0 if self.layout.grasping else 1
        while not self._blocked(cell := self.ralph.ahead(distance)) and cell not in self.food:
            distance += 1
        seen = "wall" if self.is_wall(cell) else "nasty" if self.nasty_at(cell) else "food"
        senses: dict[str, Value] = {"vision": seen, "distance": distance, "Δu": self.utility}
        if not self.layout.grasping:
            senses["food-smell"] = self._smell(list(self.food))
            senses["nasty-smell"] = self._smell([nasty.cell for nasty in self.nasties])
        return senses

    def _smell(self, cells: list[Cell]) -> int:
        x, y = self.ralph.cell
        total = sum(10 / (abs(a - x) + abs(b - y) or 0.5) for a, b in cells)
        return min(int(total + 1e-9), STRONGEST_SMELL)

    def step(self, action: str) -> int:
        """One tick: bites, then ralph's action, then the nasties' moves. Returns Δu."""
        if action not in self.layout.actions:
            raise ValueError(f"{action!r} is not one of {', '.join(self.layout.actions)}")
        bites = sum(nasty.ahead() == self.ralph.cell for nasty in self.nasties)
        self.utility = EFFORT + BITE * bites + self._act(action)
        for nasty in self.nasties:
            self._prowl(nasty)
        return self.utility

    def _act(self, action: str) -> int:
        ralph = self.ralph
        if action == FORWARD:
            if self._blocked(ralph.ahead()):
                return BUMP
            ralph.cell = ralph.ahead()
        elif action in (LEFT, RIGHT):
            ralph.turn(1 if action == RIGHT else -1)
        elif action == ZAP and (nasty := self.nasty_at(ralph.ahead())):
            nasty.cell, nasty.heading = self._free_cell(), self.random.randrange(4)
            return ZAPPING
        elif action == GRASP and not self.held:
            self.held = self.food.pop(ralph.cell, 0)
        elif action == MUNCH:
            return self._munch()
        return 0

    def _munch(self) -> int:
        cell = self.ralph.cell
        if self.held:
            left = self.held = self.held - 1
        elif cell in self.food and not self.layout.grasping:
            left = self.food[cell] = self.food[cell] - 1
            if not left:
                del self.food[cell]
        else:
            return 0
        if not left and self.layout.regrows:
            self.food[self._free_cell()] = self.layout.portions
        return MEAL

    def _prowl(self, nasty: Creature) -> None:
        heading = self._towards_ralph(nasty)
        if heading is None:
            quarters = self.random.choice((0, 1, -1))
        else:
            quarters = (0, 1, 1, -1)[(heading - nasty.heading) % 4]
        if quarters:
            nasty.turn(quarters)
        elif not self._blocked(nasty.ahead()) and nasty.ahead() != self.ralph.cell:
            nasty.cell = nasty.ahead()

    def _towards_ralph(self, nasty: Creature) -> int | None:
        """The heading that a nasty wants, if it sees ralph."""
        if self.layout.sight == "line":
            steps = 1
            while (cell := nasty.ahead(steps)) != self.ralph.cell:
                if self._blocked(cell):
                    return None
                steps += 1
            return nasty.heading
        across, down = self.ralph.cell[0] - nasty.cell[0], self.ralph.cell[1] - nasty.cell[1]
        for quarters in (0, 1, -1, 2):
            turned = Creature(nasty.cell, (nasty.heading + quarters) % 4)
            x, y = HEADINGS[turned.heading]
            if x * across + y * down > 0 and not self._blocked(turned.ahead()):
                return turned.heading
        return None

    def guide(self) -> str | None:
        """The next action on a shortest way to a meal, or None if no food is in reach."""
        if self.held:
            return MUNCH
        start = self.ralph.cell, self.ralph.heading
        queue: deque[tuple[tuple[Cell, int], str | None]] = deque([(start, None)])
        seen = {start}
        while queue:
            (cell, heading), first = queue.popleft()
            if cell in self.food:
                return first or (GRASP if self.layout.grasping else MUNCH)
            ahead = Creature(cell, heading).ahead()
            moves = {FORWARD: (ahead, heading), LEFT: (cell, (heading - 1) % 4)}
            for action, pose in (moves | {RIGHT: (cell, (heading + 1) % 4)}).items():
                if pose not in seen and not self._blocked(pose[0]):
                    seen.add(pose)
                    queue.append((pose, first or action))
        return None

    def picture(self) -> str:
        """The grid as text: # wall, * food, N nasty, and an arrow for ralph."""

        def mark(cell: Cell) -> str:
            if cell == self.ralph.cell:
                return "^>v<"[self.ralph.heading]
            if self.is_wall(cell):
                return "#"
            return "N" if self.nasty_at(cell) else "*" if cell in self.food else "."

        around = range(-1, self.layout.size + 1)
        return "\n".join(" ".join(mark((x, y)) for x in around) for y in around)
