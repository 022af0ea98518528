"""Results on standard output, remarks on standard error, and the exit codes."""

import json
import sys
from enum import IntEnum
from typing import Any

import click

from tsenum.formats.json_format import to_json
from tsenum.formats.text import to_text
from tsenum.graphs import Graph


class ExitCode(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    TIME_LIMIT = 3
    FAULT = 70
    INTERRUPTED = 130
    PIPE_CLOSED = 141


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def remark(message: str) -> None:
    sys.stdout.flush()
    print(message, file=sys.stderr)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, ensure_ascii=False))


def print_graph(graph: Graph, as_json: bool, *, one_line: bool = False) -> None:
    if as_json:
        print_json(to_json(graph))
    else:
        sys.stdout.write(f"{graph}\n" if one_line else to_text(graph))


def answer(yes: bool) -> None:
    """End a command that answers a question."""
    click.get_current_context().exit(ExitCode.YES if yes else ExitCode.NO)
