"""Panels side by side on one page, lettered and wrapped into rows."""

from collections.abc import Sequence
from math import ceil
from string import ascii_lowercase
from typing import NamedTuple

from tsenum.drawing.lettering import text_width, wrapped
from tsenum.drawing.panels import Panel, refuse_over
from tsenum.drawing.plot import Plot, plot
from tsenum.drawing.scene import Label, Scene, Shape

_TEXT_WIDTH = 500
_MARGIN = 6
_GAP = 18
_LEADING = 1.3
_NARROWEST_TITLE = 110
# The largest page that PDF viewers and TeX accept is 200 inches.
_LONGEST_SIDE = 14_400


class _Cell(NamedTuple):
    plot: Plot
    heading: list[str]
    width: float


def lay_out(panels: Sequence[Panel], columns: int | None) -> Scene:
    """With no number of `columns`, a row takes as many panels as fit the width of a printed page."""
    cells = [_cell(panel, f"{_letters(index)})" if len(panels) > 1 else "") for index, panel in enumerate(panels)]
    columns = min(columns or _fitting(cells), len(cells))
    widths = _column_widths(cells, columns)
    shapes: list[Shape] = []
    y: float = _MARGIN
    for first in range(0, len(cells), columns):
        row = cells[first : first + columns]
        times = y + max((len(cell.heading) * _LEADING + 1.2) * cell.plot.text_size for cell in row)
        first_series = times + 3 - min(cell.plot.top for cell in row)
        x: float = _MARGIN
        for cell, width in zip(row, widths, strict=False):
            size = cell.plot.text_size
            shapes += [shape.moved(complex(x - cell.plot.left, first_series)) for shape in cell.plot.shapes]
            shapes += [label.moved(complex(x - cell.plot.left, times)) for label in cell.plot.times]
            for line, text in enumerate(cell.heading):
                shapes.append(Label(complex(x, y + (line * _LEADING + 0.9) * size), text, size, "start"))
            x += width + _GAP
        y = first_series + max(cell.plot.bottom for cell in row) + _GAP
    width, height = ceil(sum(widths) + _GAP * (columns - 1) + 2 * _MARGIN), ceil(y - _GAP + _MARGIN)
    refuse_over(_LONGEST_SIDE, max(width, height), "points along one side of the page")
    return Scene(width, height, tuple(shapes))


def _cell(panel: Panel, letter: str) -> _Cell:
    drawn = plot(panel)
    width = drawn.right - drawn.left
    heading = wrapped(f"{letter} {panel.title}", drawn.text_size, max(width, _NARROWEST_TITLE))
    return _Cell(drawn, heading, max([width, *(text_width(line, drawn.text_size) for line in heading)]))


def _letters(index: int) -> str:
    """
    >>> [_letters(index) for index in (0, 25, 26)]
    ['a', 'z', 'aa']
    """
    return (_letters(index // 26 - 1) if index >= 26 else "") + ascii_lowercase[index % 26]


def _column_widths(cells: Sequence[_Cell], columns: int) -> list[float]:
    return [max(cell.width for cell in cells[column::columns]) for column in range(columns)]


def _fitting(cells: Sequence[_Cell]) -> int:
    counts = range(1, len(cells) + 1)
    most = max((n for n in counts if sum(_column_widths(cells, n)) + _GAP * (n - 1) <= _TEXT_WIDTH), default=1)
    # Four panels make two rows of two, not three and one.
    return ceil(len(cells) / ceil(len(cells) / most))
