"""Choose a curve for each edge, so that no two marks touch and few edges run along each other.

An edge and its copies at other times take one curve, which lets the eye see what repeats. Each such family
in turn takes its cheapest curve given the others, for a few rounds. Where marks still touch, the vertices
grow, and the room around them with it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tsenum.drawing.curves import Grid, Points, Reals, choices, sampled
from tsenum.errors import InputError
from tsenum.graphs import Mark

_RADII = (7, 9, 12, 16, 21, 28, 37, 50, 70)
_ROUNDS = 3
_SHORTLIST = 24
_TOUCH_COST = 100.0
_PIXEL = 3.0


class End(NamedTuple):
    column: int
    row: int
    mark: Mark

    @property
    def place(self) -> tuple[int, int]:
        return self.column, self.row

    @property
    def half_width(self) -> float:
        """The room that its mark needs on either side."""
        return 1.3 if self.mark is Mark.TAIL else 2.9


Link = tuple[End, End]


def route(links: Sequence[Link]) -> tuple[Grid, list[Points]]:
    """The grid, and each link's curve from its first end. No link runs from right to left."""
    crowd: defaultdict[tuple[int, int], float] = defaultdict(float)
    for end in (end for link in links for end in link):
        crowd[end.place] += 2 * end.half_width
    for grid in map(Grid, _RADII):
        # Curves stay gentle only while the marks fill little more than half the way round a vertex.
        if max(crowd.values(), default=0) <= 4 * _mark_circle(grid) or grid.radius == _RADII[-1]:
            curves = _Router(grid, links).solve()
            if curves is not None:
                return grid, curves
    raise InputError("too large to draw: so many edges meet that their marks cannot be kept apart")


def _mark_circle(grid: Grid) -> float:
    return grid.radius + 2.5


class _Router:
    def __init__(self, grid: Grid, links: Sequence[Link]) -> None:
        self.grid, self.links = grid, links
        self.chosen: dict[int, Points] = {}
        # At each vertex, the direction and half-width of the mark of each link that has a curve.
        self.marks: defaultdict[tuple[int, int], dict[int, tuple[complex, float]]] = defaultdict(dict)
        # For each pixel, how many curves pass, and the sum of their directions squared (so that d and -d agree).
        columns, rows = (max((end.place[axis] for link in links for end in link), default=0) for axis in (0, 1))
        size = grid.point(columns + 4, rows + 4) / _PIXEL
        self.traffic = np.zeros((int(size.real), int(size.imag)))
        self.heading = np.zeros(self.traffic.shape, complex)

    def solve(self) -> list[Points] | None:
        families = self._families()
        for _ in range(_ROUNDS):
            touching = [self._place(family) for family in families]
        return None if any(touching) else [self.chosen[index] for index in range(len(self.links))]

    def _families(self) -> list[list[int]]:
        """The links that are copies of each other, the shortest first, since a bend shows most on those."""
        families: defaultdict[tuple[int, int, int, int], list[int]] = defaultdict(list)
        on_pair: Counter[tuple[tuple[int, int], ...]] = Counter()
        for index, (left, right) in enumerate(self.links):
            on_pair[left.place, right.place] += 1
            families[right.column - left.column, right.row - left.row, left.row, on_pair[left.place, right.place]].append(
                index
            )
        return [families[key] for key in sorted(families, key=lambda key: (key[0] ** 2 + key[1] ** 2, key))]

    def _place(self, family: list[int]) -> bool:
        """Give a family its best curve. Returns whether a mark still touches another."""
        for index in family:
            self._lift(index)
        left, right = self.links[family[0]]
        options = choices(self.grid, right.column - left.column, right.row - left.row)
        slack = np.minimum(*(self._slack(family, side, options.leaving[:, side]) for side in (0, 1)))
        cost = options.cost + _TOUCH_COST * (slack < 0) * (1 - slack) + 0.8 * np.clip(1 - slack / 2.5, 0, 1)
        # Rounded, so that ties fall the same way on every machine.
        shortlist = np.argsort(cost.round(6), kind="stable")[:_SHORTLIST]
        best, least = 0, np.inf
        for option in shortlist:
            if cost[option] >= least:
                break
            total = round(cost[option] + self._overlap(family, options.curves[option]), 6)
            if total < least:
                best, least = option, total
        for index in family:
            self._lay(index, options.curves[best], options.leaving[best])
        return bool(slack[best] < 0)

    def _slack(self, family: list[int], side: int, directions: Points) -> Reals:
        """For each direction, the gap between the family's marks at one end and the nearest other mark."""
        ends = [self.links[index][side] for index in family]
        others = {(way, width + end.half_width) for end in ends for way, width in self.marks[end.place].values()}
        if not others:
            return np.full(len(directions), 10.0)
        ways, widths = map(np.array, zip(*others, strict=True))
        slack: Reals = (abs(directions[:, None] - ways) * _mark_circle(self.grid) - widths).min(axis=1)
        return slack

    def _overlap(self, family: list[int], curve: Points) -> float:
        """The cost of meeting other curves: little for a square crossing, much for running alongside."""
        x, y, steps = self._pixels(family, curve)
        alongside = (self.traffic[x, y] + (self.heading[x, y] * _squared_direction(steps).conj()).real) / 2
        met = (0.15 * self.traffic[x, y] + np.maximum(0, 4 * alongside - 3 * self.traffic[x, y])) * abs(steps)
        return float(met.sum() / len(family) / self.grid.ring)

    def _pixels(self, family: list[int], curve: Points) -> tuple[np.ndarray, np.ndarray, Points]:
        points = sampled(curve, int(abs(curve[:, -1] - curve[:, 0]).max() / _PIXEL) + 3)
        starts = [self.grid.point(end.column + 2, end.row + 2) for end in (self.links[index][0] for index in family)]
        middles = ((np.array(starts)[:, None] + (points[1:] + points[:-1]) / 2) / _PIXEL).round(6)
        x = middles.real.astype(int).clip(1, self.traffic.shape[0] - 2)
        y = middles.imag.astype(int).clip(1, self.traffic.shape[1] - 2)
        return x, y, np.diff(points)

    def _stamp(self, index: int, sign: int) -> None:
        x, y, steps = self._pixels([index], self.chosen[index])
        x, y = x + np.array([[0], [1], [-1], [0], [0]]), y + np.array([[0], [0], [0], [1], [-1]])
        self.traffic[x, y] += sign
        self.heading[x, y] += sign * _squared_direction(steps)

    def _lay(self, index: int, curve: Points, leaving: Points) -> None:
        self.chosen[index] = curve
        self._stamp(index, 1)
        for end, way in zip(self.links[index], leaving, strict=True):
            self.marks[end.place][index] = way, end.half_width

    def _lift(self, index: int) -> None:
        if index in self.chosen:
            self._stamp(index, -1)
            for end in self.links[index]:
                del self.marks[end.place][index]


def _squared_direction(steps: Points) -> Points:
    return np.exp(2j * np.angle(steps))
