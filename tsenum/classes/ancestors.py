"""Whether one vertex is a cause of another throughout a class, adjacent or not."""

from dataclasses import dataclass

from tsenum.classes.framing import Patterns, family_of
from tsenum.deadline import Deadline
from tsenum.errors import InputError
from tsenum.graphs import Graph, Vertex, WindowGraph
from tsenum.theory.knowledge import Knowledge


@dataclass(frozen=True)
class Ancestry:
    """The answer of `ancestor`: a witness in which `cause` is an ancestor of `effect`, and one in which it is not.

    One of them may not exist. They are ts-DAGs under the knowledge `ts-dmag`, and DMAGs under any other.
    """

    cause: Vertex
    effect: Vertex
    holds_in: Graph | None
    fails_in: Graph | None

    @property
    def ancestor(self) -> str:
        """`always`, `never` or `sometimes`."""
        if self.holds_in is None:
            return "never"
        return "always" if self.fails_in is None else "sometimes"

    def __str__(self) -> str:
        return self.ancestor


def ancestor(
    graph: Graph,
    u: Vertex | str,
    v: Vertex | str,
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
) -> Ancestry:
    """Whether `u` is an ancestor of `v` in all, none or some of the graphs that `members` would yield.

    >>> chain = WindowGraph(["A"], 2, ["A[t-2] --> A[t-1]", "A[t-1] --> A[t]"])
    >>> print(ancestor(chain, "A[t-2]", "A[t]"), ancestor(chain, "A[t]", "A[t-2]"))
    always never
    """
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
    cause, effect = map(WindowGraph(family.sketch.series, family.sketch.tau).vertex, (u, v))
    if cause == effect:
        raise InputError(f"both vertices are {cause}")
    is_cause = family.marks.exact_ancestor(*map(family.sketch.names.number, (cause, effect)))
    found = family.witnesses([is_cause, -is_cause])
    if not found:
        raise InputError("no graph within the knowledge fits this one; `refine` says why")
    holds_in, fails_in = (
        family.witness(found[literal]) if literal in found else None for literal in (is_cause, -is_cause)
    )
    return Ancestry(cause, effect, holds_in, fails_in)
