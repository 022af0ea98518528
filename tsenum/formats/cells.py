"""Graphs as rows of cells, written so that a spreadsheet keeps names as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from tsenum.errors import InputError

_FORMULA = re.compile(r"'*[=+\-@]")


def guarded(name: str) -> str:
    """A name that a spreadsheet would run as a formula gets an apostrophe in front."""
    return f"'{name}" if _FORMULA.match(name) else name


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def csv_rows(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row that is neither empty nor a comment."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip().lstrip("\ufeff") for cell in row]
            if any(cells) and not re.match(r"#(\s|$)", cells[0]):
                yield first_line + reader.line_num - 1, cells
    except csv.Error as error:
        raise InputError(f"line {first_line + reader.line_num - 1}: {error}") from None
