"""Numbers as people write them: decimal points or commas, grouped thousands, and marks for a missing value."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy

from tsenum.errors import InputError
from tsenum.learning.independence import Floats
from tsenum.learning.reading import Column, RawTable, Reading

_MISSING = re.compile(r"|[-–—.?*]+|n[/.]?a\.?|na[nt]|<na>|null|none|missing|#(n/a|nv|[\w/]+[!?])", re.IGNORECASE)
# Archives write -999, -99.9, 9999 and the like where they have no value; netCDF and GrADS have 1e20 and beyond.
_FILL_VALUE = re.compile(r"-?99+(\.9+)?|-9\.99+|-9990+")
_FILL_DISTANCE = 10


def _pattern(decimal: str, groups: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{groups}'’\s]\d{{3}})+"
    return re.compile(rf"[-+−–]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+−]?\d+)?\s?%?")


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("−–", "--", ",'’% \u00a0\u202f\u2009"),
    ",": str.maketrans("−–,", "--.", ".'’% \u00a0\u202f\u2009"),
}


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def numbers_of(columns: Sequence[Column], table: RawTable, reading: Reading) -> list[Floats]:
    """The values of each column, with NaN for a missing one. The table as a whole shows its decimal mark."""
    decimal = reading.decimal or _decimal_mark(columns, table)
    return [_numbers(column, decimal, table, reading.missing) for column in columns]


def _decimal_mark(columns: Sequence[Column], table: RawTable) -> str:
    doubtful = None
    for name, cells in columns:
        for row, cell in enumerate(cells if isinstance(cells, list) else ()):
            if "." in cell or "," in cell:
                marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
                if len(marks) == 1:
                    return marks[0]
                if marks and not doubtful and ("," in cell or table.separator == ";"):
                    doubtful = f"{table.place(row)}, column '{name}': '{cell}'"
    if doubtful:
        raise InputError(
            f"{doubtful} may have decimals or thousands; give the decimal mark, --decimal . or --decimal ,"
        )
    return "."


def _numbers(column: Column, decimal: str, table: RawTable, markers: tuple[str, ...]) -> Floats:
    values = _parsed(column, decimal, table, markers) if isinstance(column.cells, list) else column.cells
    for marker in filter(is_number, markers):
        mark = decimal if _NUMBER[decimal].fullmatch(marker) else ",."[decimal == ","]
        values = numpy.where(values == float(marker.translate(_TO_PLAIN[mark])), numpy.nan, values)
    if (infinite := numpy.isinf(values)).any():
        raise InputError(f"{table.place(int(infinite.argmax()))}, column '{column.name}': the value is infinite")
    return values


def _parsed(column: Column, decimal: str, table: RawTable, markers: tuple[str, ...]) -> Floats:
    cells = column.texts()
    if decimal == "." and "_" not in "".join(cells):
        with suppress(ValueError):
            return numpy.array([float(cell or "nan") for cell in cells])
    values = numpy.full(len(cells), numpy.nan)
    for row, cell in enumerate(cells):
        if _NUMBER[decimal].fullmatch(cell):
            values[row] = float("".join(cell.split()).translate(_TO_PLAIN[decimal]))
        elif cell not in markers and not is_missing(cell):
            raise InputError(_not_a_number(column.name, cells, row, table))
    return values


def _not_a_number(name: str, cells: list[str], row: int, table: RawTable) -> str:
    place, shown = table.place(row), cells[row][:40]
    if not any(map(is_number, cells[: row + 100])):
        return f"the column '{name}' is not numeric ({place} has {shown!r}); leave it out with --drop"
    if is_number(cells[row]):
        return f"{place}, column '{name}': {shown!r} has another decimal mark than the rest of the table"
    return f"{place}, column '{name}': {shown!r} is not a number; if it marks a missing value, name it with --missing"


def fill_value(values: Floats) -> float | None:
    """The lowest or highest value, if it is spelled as a fill value and lies far from all the others."""
    for extreme in (numpy.nanmin(values), numpy.nanmax(values)):
        if _FILL_VALUE.fullmatch(f"{extreme:.10g}") or abs(extreme) > 9e19:
            others = values[(values != extreme) & ~numpy.isnan(values)]
            if len(others) > 1 and numpy.abs(others - extreme).min() > _FILL_DISTANCE * others.std() > 0:
                return float(extreme)
    return None
