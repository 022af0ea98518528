"""The graphs of a DMAG's Markov class, or those that a DPAG stands for."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tsenum.classes.framing import Patterns, family_of
from tsenum.deadline import Deadline
from tsenum.errors import InputError
from tsenum.graphs import Graph, WindowGraph
from tsenum.theory.knowledge import Knowledge


def members(
    graph: Graph,
    tau: int | None = None,
    *,
    every: int = 1,
    knowledge: str = "ts-dmag",
    require: Patterns = (),
    forbid: Patterns = (),
    max_degree: int | None = None,
    stationary: bool = False,
    keep_marks: bool = False,
    marks_only: bool = False,
    engine: str = "sat",
    time_limit: float | None = None,
    limit: int | None = None,
) -> Iterator[WindowGraph]:
    """Each member within the knowledge, once and verified. With `limit`, the first so many: no random sample.

    A graph with no o or x is a DMAG and stands for its class, unless `keep_marks` is set; so does a ts-DAG with
    `tau`. Any other is a DPAG, read as `refine` reads it.

    >>> sorted(str(member) for member in members(WindowGraph(["A"], 1, ["A[t-1] o-o A[t]"])))
    ['series: A; tau: 1; A[t-1] --> A[t]', 'series: A; tau: 1; A[t-1] <-> A[t]']
    """
    if limit is not None and limit < 0:
        raise InputError(f"the limit must be 0 or more, not {limit}")
    family = family_of(
        graph,
        Knowledge(knowledge, require, forbid, max_degree),
        Deadline(time_limit),
        tau=tau,
        every=every,
        stationary=stationary,
        keep_marks=keep_marks,
        marks_only=marks_only,
        engine=engine,
    )
    return map(family.value, islice(family.members(), limit))


def count_members(
    graph: Graph,
    tau: int | None = None,
    *,
    knowledge: str = "ts-dmag",
    require: Patterns = (),
    forbid: Patterns = (),
    max_degree: int | None = None,
    time_limit: float | None = None,
    **options: Any,
) -> int:
    """How many graphs `members` yields with the same options."""
    if options.pop("limit", None) is not None:
        raise InputError("a count is always of the whole class, so it takes no limit")
    known = Knowledge(knowledge, require, forbid, max_degree)
    return family_of(graph, known, Deadline(time_limit), tau=tau, **options).count()
