"""The curves that an edge may take from one vertex of the grid to another, clear of every vertex between.

A curve leaves the ring around a vertex along a radius, so that its mark sits squarely on the vertex. It is a
chain of cubic Bezier segments, with the first vertex at 0.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
Reals = NDArray[np.float64]

MARK_LENGTH = 6.5
_CLEARANCE = 1.5
_ENOUGH_BENDS = 150
_LANE_COST = 6.0


class Grid(NamedTuple):
    """The spacing that goes with vertices of one radius."""

    radius: float

    @property
    def ring(self) -> float:
        """How far the marks reach from the centre of a vertex."""
        return self.radius + MARK_LENGTH

    @property
    def cell(self) -> complex:
        return complex(round(4.3 * self.ring), round(3.6 * self.ring))

    def point(self, column: int, row: int) -> complex:
        return complex(column * self.cell.real, row * self.cell.imag)


class Choices(NamedTuple):
    """Curves between two vertices, with the direction in which each leaves either one, and how ugly it is."""

    curves: list[Points]
    leaving: Points
    cost: Reals


@lru_cache(maxsize=256)
def choices(grid: Grid, columns: int, rows: int) -> Choices:
    """The curves to the vertex so many columns to the right and rows down."""
    end = grid.point(columns, rows)
    found = _clear(grid, end, *_bends(grid, end))
    if len(found.curves) >= _ENOUGH_BENDS:
        return found
    lanes = _clear(grid, end, *_lanes(grid, end))
    return Choices(found.curves + lanes.curves, np.vstack([found.leaving, lanes.leaving]), np.r_[found.cost, lanes.cost])


def sampled(curves: Points, count: int) -> Points:
    """`count` points along each segment, the segments of a curve joined."""
    t = np.linspace(0, 1, count)
    weights = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    points: Points = np.einsum("...k,kt->...t", curves, weights)
    return points.reshape(*curves.shape[:-2], -1)


def _bends(grid: Grid, end: complex) -> tuple[Points, Reals]:
    """Single segments, by the angle to the straight line at each end. An even arc costs least."""
    angles = np.radians(np.arange(-90, 91, 7.5))
    natural = (abs(end) - 2 * grid.ring) / 3
    handles = sorted({natural, min(natural, 0.8 * grid.cell.imag), min(natural, 0.4 * grid.cell.imag)})
    first, last, handle = (axis.ravel() for axis in np.meshgrid(angles, angles, handles))
    out, back = end / abs(end) * np.exp(-1j * first), -end / abs(end) * np.exp(1j * last)
    start, stop = grid.ring * out, end + grid.ring * back
    reach = handle * abs(stop - start) / (3 * natural) / np.cos((abs(first) + abs(last)) / 4) ** 2
    curves = np.stack([start, start + reach * out, stop + reach * back, stop], axis=-1)
    cost = 1.2 * (abs(first) + abs(last)) + 1.5 * (first - last) ** 2 + 0.5 * abs(first - last) + 1 - handle / natural
    # Of two mirror images, the one that bends upwards.
    return curves[:, None], cost - 0.01 * (first + last)


def _lanes(grid: Grid, end: complex) -> tuple[Points, Reals]:
    """Paths along the lanes between rows and between columns, which are free however far an edge goes."""
    curves = []
    aside = (-0.62, -0.5, -0.38, 0.38, 0.5, 0.62)
    towards = np.sign(end.imag)
    for above, beside, lead, tail in product(aside, aside, (0.1, 0.4, 0.9), (0.1, 0.4, 0.9)):
        y, x = above * grid.cell.imag, end.real + beside * grid.cell.real
        corners = [complex(lead * grid.cell.real, y)] if end.real else []
        if not end.real:
            corners.append(complex(x, lead * grid.cell.imag * towards))
        elif abs(end.imag - y) > grid.cell.imag:
            corners.append(complex(x, y))
        if abs(end.imag - y) > grid.cell.imag or not end.real:
            corners.append(complex(x, end.imag - tail * grid.cell.imag * towards))
        else:
            corners.append(complex(end.real - tail * grid.cell.real, y))
        curves.append(_rounded(grid, corners, end))
    longest = max(map(len, curves))
    chains = np.array([curve + [[curve[-1][-1]] * 4] * (longest - len(curve)) for curve in curves])
    length = abs(np.diff(sampled(chains, 4))).sum(axis=1)
    return chains, _LANE_COST + 3 * (length - abs(end)) / grid.cell.real


def _rounded(grid: Grid, corners: list[complex], end: complex) -> list[list[complex]]:
    """The segments from ring to ring by way of the corners, each one rounded off."""

    def towards(origin: complex, target: complex, distance: float) -> complex:
        return origin + (target - origin) * distance / (abs(target - origin) or 1)

    points = [towards(0, corners[0], grid.ring), *corners, towards(end, corners[-1], grid.ring)]
    segments, here = [], points[0]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        enter, leave = (towards(corner, p, min(abs(p - corner) / 2, grid.cell.imag / 2)) for p in (before, after))
        segments += [_straight(here, enter), [enter, (enter + 2 * corner) / 3, (leave + 2 * corner) / 3, leave]]
        here = leave
    return [*segments, _straight(here, points[-1])]


def _straight(start: complex, stop: complex) -> list[complex]:
    return [start + (stop - start) * third / 3 for third in range(4)]


def _clear(grid: Grid, end: complex, curves: Points, cost: Reals) -> Choices:
    """Those that keep out of the ring of every other vertex. A near miss costs more."""
    # A coarse pass throws out most of a long edge's curves cheaply.
    for spacing in (2.0, 0.3):
        points = sampled(curves, int(abs(end) / (spacing * grid.ring)) + 4)
        nearest = np.round(points.real / grid.cell.real) * grid.cell.real
        nearest = nearest + 1j * np.round(points.imag / grid.cell.imag) * grid.cell.imag
        is_own = (nearest == 0) | (nearest == end)
        gap = abs(points - nearest) - grid.ring
        room = np.where(is_own, np.inf, gap).min(axis=1)
        kept = (room >= _CLEARANCE) & (gap.min(axis=1) > -1e-6)
        curves, cost, room = curves[kept], cost[kept], room[kept]
        if not kept.any():
            break
    leaving = np.stack([curves[:, 0, 0], curves[:, -1, -1] - end], axis=-1) / grid.ring
    return Choices(list(curves), leaving, cost + 2 * np.maximum(0, 1 - room / (0.5 * grid.ring)) ** 2)
