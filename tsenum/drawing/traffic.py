"""Where curves already run, on a coarse raster, so that a new one can keep away from them."""

import numpy as np
from numpy.typing import NDArray

from tsenum.drawing.curves import Grid, Points, sampled

_PIXEL = 3.0
_CROSSING_COST = 0.15
Indices = NDArray[np.int64]


class Traffic:
    def __init__(self, grid: Grid, columns: int, rows: int) -> None:
        self.grid = grid
        size = grid.point(columns + 3, rows + 3) / _PIXEL
        # For each pixel, how many curves pass, and the sum of their directions squared (so that d and -d agree).
        self.count = np.zeros((int(size.real), int(size.imag)))
        self.heading = np.zeros(self.count.shape, complex)

    def add(self, curve: Points, starts: list[complex], times: int) -> None:
        """Lay a copy of the curve from each start or, with `times` -1, take it away."""
        x, y, steps = self._pixels(curve, starts)
        for right, down in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)):
            self.count[x + right, y + down] += times
            self.heading[x + right, y + down] += times * np.exp(2j * np.angle(steps))

    def cost(self, curve: Points, starts: list[complex]) -> float:
        """What a copy pays on average for meeting other curves: little for a crossing, much for running alongside."""
        x, y, steps = self._pixels(curve, starts)
        # Each curve met adds the cosine of twice the angle to it. That is over 1/2 within 30 degrees.
        cosines = (self.heading[x, y] * np.exp(-2j * np.angle(steps))).real
        met = _CROSSING_COST * self.count[x, y] + np.maximum(0, 2 * cosines - self.count[x, y])
        return float((met * abs(steps)).sum() / len(starts) / self.grid.ring)

    def _pixels(self, curve: Points, starts: list[complex]) -> tuple[Indices, Indices, Points]:
        points = sampled(curve, int(abs(curve[:, -1] - curve[:, 0]).max() / _PIXEL) + 3)
        middles = np.array(starts)[:, None] + (points[1:] + points[:-1]) / 2 + self.grid.point(2, 2)
        pixels = (middles / _PIXEL).round(6)
        return pixels.real.astype(int), pixels.imag.astype(int), np.diff(points)
