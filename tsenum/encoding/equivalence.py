"""Markov equivalence as clauses: a skeleton, the marks on it, and the triples that are not colliders.

Equivalent DMAGs share their skeleton and their colliders with order. So a class is a choice of marks on one
skeleton, with a unit clause for each head of such a collider and a binary clause for each non-collider with
order. A mark is a tail exactly if its vertex is an ancestor of the other end, which also gives the marks of a
ts-DMAG's older edges, though they have no atoms. Inducing paths are left to clauses that `classes/` learns.
"""

from collections.abc import Iterator, Sequence

from tsenum.deadline import Deadline
from tsenum.encoding import constraints
from tsenum.encoding.atoms import Atom, Layout
from tsenum.encoding.formula import FALSE, TRUE, Formula, Literal
from tsenum.encoding.relations import Body, Relations
from tsenum.graphs.patterns import CAUSES, Pattern
from tsenum.theory.algebra import ONE_GRAPH, Table, first_bits, members
from tsenum.theory.equivalence import Triples
from tsenum.theory.knowledge import Space, ends_of
from tsenum.theory.masks import Links, repeated


def is_true(literal: Literal, model: Sequence[int]) -> bool:
    return literal == TRUE or (literal != FALSE and (model[abs(literal) - 1] > 0) == (literal > 0))


class Marks(Relations):
    """Literals about the edges and marks of an ancestral graph, on any skeleton.

    With `derives_older`, the graph is a full ts-DMAG: a pair that does not end at t has a variable for being
    adjacent, which only learned clauses tie to the atoms.
    """

    def __init__(self, layout: Layout, space: Space, *, derives_older: bool = False) -> None:
        super().__init__(Formula(), layout)
        self.space, self.derives_older = space, derives_older
        self._add_skeleton()
        constraints.ancestral(self)
        if layout.stationary:
            return
        if space.within(Space.REPEATING_ANCESTRY):
            constraints.repeating_ancestral_relationships(self)
        elif space.within(Space.REPEATING_ORIENTATIONS):
            constraints.repeating_orientations(self)
        if space.within(Space.PAST_REPEATING):
            constraints.past_repeating_adjacencies(self)

    def _add_skeleton(self) -> None:
        for u, v in constraints.pairs(self.size) if self.derives_older else ():
            self.formula.add(
                -self.adjacent(u, v), self.adjacent(u + self.n, v + self.n) if u + self.n < self.size else TRUE
            )

    def adjacent(self, u: int, v: int) -> Literal:
        if self.derives_older and min(u, v) >= self.n:
            return self.formula.variable("adjacent", max(u, v), min(u, v))
        return super().adjacent(u, v)

    def tail(self, at: int, other: int) -> Literal:
        """Whether an edge between the two, if there is one, has a tail at the first."""
        if self.derives_older and min(at, other) >= self.n:
            return self.exact_ancestor(at, other)
        return self.directed(at, other)

    def matches(self, pattern: Pattern) -> Literal:
        """Whether a pattern with no variables holds. One with no times can only be forbidden."""
        u, v = ends_of(pattern, self.layout.series)
        if not pattern.is_timed:
            return self.ever_causes(u, v)
        if pattern.arrow == CAUSES:
            return self.exact_ancestor(u, v)
        formula, forward, backward = self.formula, self.tail(u, v), self.tail(v, u)
        arrows = {"-->": forward, "<--": backward, "<->": formula.all_of([-forward, -backward])}
        return formula.all_of([self.adjacent(u, v), formula.any_of(arrows[arrow] for arrow in pattern.edge_arrows)])

    def links(self, code: int) -> Links:
        """The parents and siblings that a code stands for, as in `Layout.tables`."""
        return self.layout.tables(code)

    def skeleton(self, model: Sequence[int]) -> Table:
        """The adjacencies that a model claims."""
        rows = self.layout.graph(self.layout.code_of_model(model)).adjacent()
        for u, v in constraints.pairs(self.size) if self.derives_older else ():
            if v >= self.n and is_true(self.adjacent(u, v), model):
                rows[u] |= 1 << v
                rows[v] |= 1 << u
        return rows


class MarksOnSkeleton(Marks):
    """`Marks` on one skeleton, of which some are decided. Row b of `heads` or `tails` is about the marks at b.

    Only an edge with an open mark has atoms, and only an ancestor that those can change has a variable, so the
    size follows what is open and not the graph. With a stationary layout the decided marks must repeat.
    """

    def __init__(
        self,
        series: tuple[str, ...],
        space: Space,
        adjacent: Table,
        heads: Table,
        tails: Table,
        deadline: Deadline,
        *,
        stationary: bool,
    ) -> None:
        n, size = len(series), len(adjacent)
        self._adjacent, self._heads, self._tails, self._deadline = adjacent, heads, tails, deadline
        far_heads, far_tails = ONE_GRAPH.transpose(heads), ONE_GRAPH.transpose(tails)
        rows = range(n if stationary else size)
        self._fixed = Links([far_tails[v] & heads[v] for v in rows], [far_heads[v] & heads[v] for v in rows])
        atoms = []
        for v in rows:
            undecided = adjacent[v] & ~(heads[v] & (far_heads[v] | far_tails[v]) | tails[v] & far_heads[v])
            for u in members(undecided >> v << v):
                ruled_out = (tails[v] | far_tails[v], tails[v] | far_heads[v], heads[v] | far_tails[v])
                choices = Atom(u, v, False), Atom(u, v, True), Atom(v, u, True)
                atoms += [atom for atom, row in zip(choices, ruled_out, strict=True) if not row >> u & 1]
        layout = Layout(series, size // n - 1, stationary, tuple(atoms))
        possible = self._with_fixed(layout.tables(first_bits(len(atoms))))
        self._parents, self._siblings = repeated(self._fixed, size // n) if stationary else self._fixed
        self._possible_parents = repeated(possible, size // n).parents if stationary else possible.parents
        self._surely = ONE_GRAPH.closure(self._parents)
        self._possibly = ONE_GRAPH.closure(self._possible_parents)
        self._reach = ONE_GRAPH.transpose(self._possibly)
        # The masks say which paths are possible, whatever the open atoms suggest.
        self._time_ordered = False
        super().__init__(layout, space)

    def _add_skeleton(self) -> None:
        add = self.formula.add
        for u, v in dict.fromkeys((max(atom[:2]), min(atom[:2])) for atom in self.layout.atoms):
            add(*self.edges(u, v))
        for b, sure in enumerate(ONE_GRAPH.transpose(self._surely)):
            for a in members(self._heads[b] & self._reach[b]):
                add(-self.ancestor(b, a))
            for a in members(self._tails[b] & ~sure):
                add(self.tail(b, a))

    def forbid_colliders(self, triples: Triples) -> None:
        for (a, b), ends in triples.items():
            self._deadline.check()
            if not self._tails[b] >> a & 1:
                for c in members((ends & ~self._tails[b]) >> a << a):
                    self.formula.add(self.tail(b, a), self.tail(b, c))

    def directed(self, source: int, target: int) -> Literal:
        return TRUE if self._has(self._parents, source, target) else super().directed(source, target)

    def bidirected(self, u: int, v: int) -> Literal:
        return TRUE if self._has(self._siblings, u, v) else super().bidirected(u, v)

    def _has(self, table: Table, source: int, target: int) -> int:
        source, target = self._shifted(source, target)
        return target < self.size and table[target] >> source & 1

    def adjacent(self, u: int, v: int) -> Literal:
        return TRUE if self._adjacent[u] >> v & 1 else FALSE

    def tail(self, at: int, other: int) -> Literal:
        later, earlier = self._shifted(at, other)
        if self._adjacent[later] >> earlier & 1:
            return self.directed(at, other)
        return self.exact_ancestor(at, other)

    def parents(self, vertex: int) -> list[tuple[int, Literal]]:
        return [(parent, self.directed(parent, vertex)) for parent in members(self._possible_parents[vertex])]

    def ancestor(self, source: int, target: int) -> Literal:
        if not self._possibly[target] >> source & 1:
            return FALSE
        return TRUE if self._surely[target] >> source & 1 else super().ancestor(source, target)

    def _last_steps(self, source: int, target: int) -> Iterator[Body]:
        self._deadline.check()
        for parent in members(self._possible_parents[target] & self._reach[source]):
            yield self.directed(parent, target), self.ancestor(source, parent)

    def links(self, code: int) -> Links:
        return self._with_fixed(self.layout.tables(code))

    def _with_fixed(self, chosen: Links) -> Links:
        return Links(
            *([a | b for a, b in zip(*tables, strict=True)] for tables in zip(chosen, self._fixed, strict=True))
        )

    def skeleton(self, model: Sequence[int]) -> Table:
        return self._adjacent
