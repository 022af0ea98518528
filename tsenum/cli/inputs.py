"""The graph files that commands read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from itertools import chain, islice
from typing import Any, TypeVar

import click

from tsenum.cli.options import Command
from tsenum.errors import InputError
from tsenum.formats.reading import read, read_all, source_name
from tsenum.graphs import Graph

Result = TypeVar("Result")


@dataclass(frozen=True)
class GraphFile:
    """A file named on the command line, with the options that say how to read it."""

    path: str

    def one(self) -> Graph:
        return read(self.path)

    def all(self) -> Iterator[Graph]:
        return read_all(self.path)

    def each(self, work: Callable[[Graph], Result]) -> Iterator[tuple[Result, bool]]:
        """The result for each graph, and whether the file is a stream of several. An error names the graph."""
        graphs = self.all()
        first_two = list(islice(graphs, 2))
        is_stream = len(first_two) > 1
        for number, graph in enumerate(chain(first_two, graphs), 1):
            try:
                yield work(graph), is_stream
            except InputError as error:
                place = f", graph {number}" if is_stream else ""
                raise InputError(f"{source_name(self.path)}{place}: {error}") from None


def graph_files(*names: str) -> Callable[[Command], Command]:
    """Give a command an argument for each name, which it receives as a `GraphFile`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_files(**values: Any) -> None:
            command(**values | {name: GraphFile(values[name]) for name in names})

        for name in reversed(names):
            click.argument(name)(with_files)
        return with_files

    return decorate
