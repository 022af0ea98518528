"""What is known of a graph before any solving: its skeleton, some marks, and triples that are no colliders."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

from tsenum.errors import InputError
from tsenum.graphs import Edge, Graph, Mark, Vertex, WindowGraph
from tsenum.theory.algebra import ONE_GRAPH, Mask, Table, first_bits, members
from tsenum.theory.equivalence import Triples, triples_with_order
from tsenum.theory.masks import Mixed, Numbering, numbering, symmetric
from tsenum.theory.properties import Window

Triple = tuple[Vertex | str, Vertex | str, Vertex | str]


@dataclass(frozen=True)
class Sketch:
    """Bit a of row b of `heads`, `tails` and `crosses` is about the mark at b on the edge between a and b.

    The tables of a `stationary` sketch hold every repeat. `colliders` are where a DMAG's `heads` come from.
    """

    series: tuple[str, ...]
    stationary: bool
    adjacent: Table
    heads: Table
    tails: Table
    crosses: Table
    non_colliders: Triples
    colliders: Triples

    @classmethod
    def of_class(cls, window: Window, series: tuple[str, ...], *, stationary: bool) -> "Sketch":
        """What the DMAGs that are Markov equivalent to this one have in common."""
        graph = window.graph
        colliders, non_colliders = (
            {side: row for side, row in rows.items() if row} for rows in triples_with_order(graph, window.ops)
        )
        nothing = [0] * len(graph.parents)
        heads = nothing.copy()
        for (_, b), ends in colliders.items():
            heads[b] |= ends
        return cls(series, stationary, graph.adjacent(), heads, nothing, nothing, non_colliders, colliders)

    @classmethod
    def of_dpag(cls, graph: WindowGraph, *, marks_only: bool = False, ambiguous: Iterable[Triple] = ()) -> "Sketch":
        """Heads and tails hold, and an unshielded triple with two circles at its middle is no collider.

        A triple stays unknown if it is `ambiguous`, touches an x, or has a head and a circle at its middle.
        """
        names = numbering(graph.series)
        marks = {mark: [0] * (names.n * (graph.tau + 1)) for mark in Mark}
        for left, left_mark, right_mark, right in graph.all_edges:
            u, v = names.number(left), names.number(right)
            marks[left_mark][u] |= 1 << v
            marks[right_mark][v] |= 1 << u
        adjacent = [a | b | c | d for a, b, c, d in zip(*marks.values(), strict=True)]
        non_colliders: Triples = {}
        for b, crossed in enumerate(() if marks_only else symmetric(marks[Mark.CONFLICT])):
            circles = marks[Mark.CIRCLE][b] & ~crossed
            non_colliders |= {(a, b): circles & ~adjacent[a] & ~(1 << a) for a in members(circles)}
        for triple in ambiguous:
            a, b, c = (names.number(graph.vertex(vertex)) for vertex in triple)
            oldest = len(adjacent) - max(a, b, c)
            for shift in range(-(min(a, b, c) // names.n) * names.n, oldest, names.n) if graph.stationary else [0]:
                for near, far in ((a + shift, c + shift), (c + shift, a + shift)):
                    non_colliders[near, b + shift] = non_colliders.get((near, b + shift), 0) & ~(1 << far)
        heads, tails, crosses = marks[Mark.HEAD], marks[Mark.TAIL], marks[Mark.CONFLICT]
        return cls(graph.series, graph.stationary, adjacent, heads, tails, crosses, non_colliders, {})

    @cached_property
    def names(self) -> Numbering:
        return numbering(self.series)

    @property
    def n(self) -> int:
        return len(self.series)

    @property
    def size(self) -> int:
        return len(self.adjacent)

    @property
    def tau(self) -> int:
        return self.size // self.n - 1

    def listed(self, b: int) -> int:
        """The partners of b that the graph lists: all, or if it is stationary, those of a pair that ends at t."""
        return first_bits(self.n if self.stationary and b >= self.n else self.size)

    def parts(self) -> set[Mask]:
        """The groups of series that edges connect, at whatever times."""
        joined = [0] * self.n
        for b, row in enumerate(self.adjacent):
            for start in range(0, self.size, self.n):
                joined[b % self.n] |= row >> start & first_bits(self.n)
        return set(ONE_GRAPH.closure(joined))

    def crowded(self, max_degree: int | None) -> str | None:
        """A vertex that has too many edges, in words."""
        for b, row in enumerate(self.adjacent):
            if max_degree is not None and row.bit_count() > max_degree:
                return f"{self.names.vertex(b)} has {row.bit_count()} edges, and the maximum degree is {max_degree}"
        return None

    def admits(self, graph: Mixed) -> bool:
        """Whether a graph on this skeleton has these marks and none of these colliders.

        For the sketch of a class that is the criterion of `equivalent`, by induction on a triple's order.
        """
        heads = graph.heads()
        if any(
            ours & ~theirs or tails & theirs for ours, tails, theirs in zip(self.heads, self.tails, heads, strict=True)
        ):
            return False
        return not any(ends & heads[b] and heads[b] >> a & 1 for (a, b), ends in self.non_colliders.items())

    def drawn(self, heads: Table, tails: Table, adjacent: Table | None = None) -> WindowGraph:
        """The graph with these marks, on this or another skeleton. Any other mark is a circle, or stays an x."""
        adjacent = self.adjacent if adjacent is None else adjacent
        n, order = self.n, self.names.oldest_first(self.tau)
        vertices = [self.names.vertex(number) for number in range(self.size)]

        mark = partial(self._mark, heads, tails)
        edges = []
        for u in order:
            written_after = first_bits(u - u % n + n) ^ (first_bits(u % n + 1) << (u - u % n))
            later = members(adjacent[u] & written_after & self.listed(u))
            for v in sorted(later, key=lambda number: -(number // n)):
                edges.append(Edge(vertices[u], mark(u, v), mark(v, u), vertices[v]))
        return WindowGraph.from_canonical(self.series, self.tau, tuple(edges), self.stationary)

    def edge(self, u: int, v: int) -> Edge:
        """An edge as the sketch draws it, in canonical spelling."""
        if (u // self.n, v) < (v // self.n, u):
            u, v = v, u
        mark = partial(self._mark, self.heads, self.tails)
        return Edge(self.names.vertex(u), mark(u, v), mark(v, u), self.names.vertex(v))

    def _mark(self, heads: Table, tails: Table, at: int, other: int) -> Mark:
        if heads[at] >> other & 1:
            return Mark.HEAD
        if tails[at] >> other & 1:
            return Mark.TAIL
        return Mark.CONFLICT if self.crosses[at] >> other & 1 else Mark.CIRCLE


def tails_of(graph: Mixed) -> Table:
    return ONE_GRAPH.transpose(graph.parents)


def require_window(graph: object) -> WindowGraph:
    """The graph itself, if it is the graph of a window; else an error that says why."""
    if not isinstance(graph, Graph):
        raise InputError(f"a graph is needed, not {type(graph).__name__}; `tsenum.load` makes one of an array or text")
    if not isinstance(graph, WindowGraph):
        raise InputError("this is a ts-DAG, and a graph on a window is needed: graph text with a line such as 'tau: 1'")
    if graph.limiting:
        raise InputError("a limiting graph is not the graph of any window")
    return graph
