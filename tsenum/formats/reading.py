"""Graphs from a file or a string, whichever format it is in."""

import sys
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from tsenum.errors import InputError
from tsenum.formats.json_format import parse_json
from tsenum.formats.text import parse_text
from tsenum.graphs import Graph


def parse_all(text: str) -> Iterator[Graph]:
    """The graphs of a string. One with no graph is an error."""
    found = False
    for graph in parse_json(text) if text.lstrip()[:1] in ("{", "[") else parse_text(text.splitlines()):
        found = True
        yield graph
    if not found:
        raise InputError("no graph found")


def parse(text: str) -> Graph:
    """The one graph of a string.

    >>> parse("A[t-1] -> B[t]")
    <TsDag series: A B; A[t-1] --> B[t]>
    """
    return _only(parse_all(text), "the text")


def read_all(path: str | PathLike[str]) -> Iterator[Graph]:
    """The graphs of a file, or of standard input if the path is `-`. An error names the file."""
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        yield from parse_all(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{source_name(path)}: not UTF-8 text") from None
    except OSError as error:
        raise InputError(f"{source_name(path)}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{source_name(path)}: {error}") from None


def read(path: str | PathLike[str]) -> Graph:
    """The one graph of a file."""
    return _only(read_all(path), source_name(path))


def source_name(path: str | PathLike[str]) -> str:
    return "standard input" if path == "-" else str(path)


def _only(graphs: Iterator[Graph], source: str) -> Graph:
    graph = next(graphs)
    if next(graphs, None) is not None:
        raise InputError(f"{source} holds several graphs, and one is needed")
    return graph
