"""Steps 2-4 of Algorithm 1: what else a learned DPAG implies, or why no graph fits it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from tsenum.classes.facts import Premise
from tsenum.classes.family import Family
from tsenum.classes.framing import Patterns, completions_of
from tsenum.classes.reasons import Reason, Reasoner
from tsenum.classes.repair import Repairs, repaired
from tsenum.classes.sketch import Triple
from tsenum.deadline import Deadline
from tsenum.graphs import Edge, Graph, Mark, Vertex, WindowGraph
from tsenum.theory.knowledge import Knowledge, Space


@dataclass(frozen=True)
class Gain:
    """A head or tail `at` one end of a refined edge, where the input had an o or an x.

    After a repair it has no `reason` but that every smallest repair agrees on it.
    """

    edge: Edge
    at: Vertex
    mark: Mark
    reason: Reason | None

    @property
    def needs_missing_edge(self) -> bool:
        """Whether the reason holds two vertices to be non-adjacent, which a finite sample most often gets wrong."""
        return self.reason is not None and any(premise.kind == "missing-edge" for premise in self.reason.premises)

    def __str__(self) -> str:
        why = self.reason or "every smallest repair has it"
        return f"{self.edge} gains the {self.mark.name.lower()} at {self.at}: {why}"


@dataclass(frozen=True)
class Refinement:
    """The answer of `refine`. It is true if there is a `graph`. Reasons are found when first asked for.

    `consistent` is about the input as it was given, so it is false also when `repairs` made it fit.
    """

    consistent: bool
    graph: WindowGraph | None
    repairs: Repairs | None
    _family: Family = field(repr=False, compare=False)
    _seconds_left: float = field(repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.graph is not None

    @property
    def knowledge(self) -> Space:
        return self._family.knowledge.space

    @cached_property
    def gains(self) -> tuple[Gain, ...]:
        """Each mark gained, with what it rests on."""
        sketch, reasoner, found = self._family.sketch, self._reasoner(), []
        for edge in self.graph.edges if self.graph else ():
            for at, mark, _, other in (edge, edge.flipped()):
                b, a = sketch.names.number(at), sketch.names.number(other)
                was_open = (sketch.adjacent[b] & ~sketch.heads[b] & ~sketch.tails[b]) >> a & 1
                if was_open and mark in (Mark.HEAD, Mark.TAIL):
                    reason = reasoner.why(b, a, is_tail=mark is Mark.TAIL) if self.consistent else None
                    found.append(Gain(edge, at, mark, reason))
        return tuple(found)

    @cached_property
    def impossibility(self) -> Reason | None:
        """The `conflict`, with the weakest knowledge under which it is one."""
        return None if self.consistent else self._reasoner().conflict()

    @property
    def conflict(self) -> tuple[Premise, ...]:
        """Marks, triples, missing edges and patterns that cannot all hold. None of them can be left out."""
        return self.impossibility.premises if self.impossibility else ()

    def _reasoner(self) -> Reasoner:
        """The clock stands still between the call of `refine` and the first look at a reason."""
        deadline = Deadline(max(self._seconds_left, 1e-9))
        deadline.seconds = self._family.deadline.seconds
        return Reasoner(self._family, deadline)


def refine(
    graph: Graph,
    *,
    marks_only: bool = False,
    repair: bool = False,
    knowledge: str = "ts-dmag",
    require: Patterns = (),
    forbid: Patterns = (),
    max_degree: int | None = None,
    time_limit: float | None = None,
    ambiguous: Iterable[Triple] = (),
) -> Refinement:
    """Every head and tail that the ts-DMAGs which fit a DPAG share (the stationarified ones, if it is stationary).

    The DPAG's heads and tails hold, and an unshielded triple that is not drawn as a collider is none. Unknown
    instead are a triple that touches an x, an `a *-> b o-* c`, those in `ambiguous`, and with `marks_only` all.
    With `repair`, a graph that does not fit is first changed as little as possible.

    >>> learned = WindowGraph(["A", "B"], 1, ["A[t-1] o-o A[t]", "A[t] o-o B[t]"], stationary=True)
    >>> print(refine(learned).graph)
    series: A B; tau: 1; stationary: yes; A[t-1] o-> A[t]; A[t] --> B[t]
    """
    known = Knowledge(knowledge, require, forbid, max_degree)
    family = completions_of(graph, known, Deadline(time_limit), marks_only=marks_only, ambiguous=ambiguous)
    if family.example is not None:
        return Refinement(True, family.dpag(), None, family, family.deadline.remaining)
    mended, repairs = (repaired(family) if repair else None) or (None, None)
    return Refinement(False, mended, repairs, family, family.deadline.remaining)
