"""Where curves already run, and in which direction, so that a new one can keep away from them."""

import numpy as np
from numpy.typing import NDArray

from tsenum.drawing.curves import Grid, Points, sampled

_STEP = 3.0
# The side of a pixel, the number of directions told apart, and the cost of each point of length that two curves share.
# Crossing costs little and running alongside more. Worst is to merge, since the eye then loses both curves.
_RASTERS = ((3.0, 1, 0.01), (3.0, 6, 0.04), (1.2, 12, 0.3))
_NEIGHBOURS = np.array([0, 1, -1, 1j, -1j])[:, None, None]


class Traffic:
    def __init__(self, grid: Grid, columns: int, rows: int) -> None:
        self.margin = grid.cell
        size = grid.point(columns + 1, rows + 1)
        self.counts = [
            np.zeros((int(size.real / pixel), int(size.imag / pixel), directions), np.int8)
            for pixel, directions, _ in _RASTERS
        ]

    def add(self, curve: Points, starts: list[complex], times: int) -> None:
        """Lay a copy of the curve from each start or, with `times` -1, take it away."""
        points, steps = self._trace(curve, starts)
        for counts, (pixel, directions, _) in zip(self.counts, _RASTERS, strict=True):
            counts[_cells(points / pixel + _NEIGHBOURS, steps, directions)] += times

    def cost(self, curve: Points, starts: list[complex]) -> float:
        """What a copy of the curve pays, on average, for meeting others."""
        points, steps = self._trace(curve, starts)
        met = sum(
            cost * counts[_cells(points / pixel, steps, directions)]
            for counts, (pixel, directions, cost) in zip(self.counts, _RASTERS, strict=True)
        )
        return float((met * abs(steps)).sum() / len(starts))

    def _trace(self, curve: Points, starts: list[complex]) -> tuple[Points, Points]:
        points = sampled(curve, int(abs(curve[:, -1] - curve[:, 0]).max() / _STEP) + 3)
        return np.array(starts)[:, None] + (points[1:] + points[:-1]) / 2 + self.margin, np.diff(points)


def _cells(pixels: Points, steps: Points, directions: int) -> tuple[NDArray[np.int64], ...]:
    # The offsets keep round coordinates and angles off the borders of cells, where machines could disagree.
    heading = np.floor(np.angle(steps.round(6)) / np.pi * directions + 0.4937).astype(int) % directions
    return (pixels.real + 0.0137).astype(int), (pixels.imag + 0.0137).astype(int), heading
