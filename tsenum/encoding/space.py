"""The encoding of a whole space, with the user's patterns and bound on the degree."""

from collections.abc import Iterable
from functools import partial

from tsenum.encoding import constraints
from tsenum.encoding.atoms import Atom, Layout
from tsenum.encoding.formula import FALSE, Formula, Literal
from tsenum.encoding.relations import Relations
from tsenum.graphs.patterns import CAUSES, Pattern
from tsenum.theory import properties
from tsenum.theory.algebra import members
from tsenum.theory.knowledge import Knowledge, Space, ends_of
from tsenum.theory.properties import Window

_ARROWS = ("-->", "<--", "<->")


def layout_of(series: tuple[str, ...], tau: int, knowledge: Knowledge) -> Layout:
    """The atoms of a space, without those that a forbidden edge rules out at sight."""
    knowledge.validate(series, tau)
    make = partial(
        Layout.on_pairs,
        series,
        tau,
        stationary=knowledge.space is Space.TS_DMAG,
        time_ordered=knowledge.space.within(Space.TIME_ORDERED),
    )
    full, ruled_out = make(), set[Atom]()
    for fact, wanted in knowledge.facts(series):
        if not wanted and fact.is_timed:
            u, v = ends_of(fact, series)
            edges = dict(zip(_ARROWS, [(u, v, True), (v, u, True), (u, v, False)], strict=True))
            for arrow in ["-->"] if fact.arrow == CAUSES else fact.edge_arrows:
                if (position := full.position(*edges[arrow])) is not None:
                    ruled_out.add(full.atoms[position])
    return make(keep=lambda atom: atom not in ruled_out) if ruled_out else full


class SpaceEncoding:
    """Clauses whose models, projected on the layout's atoms, are the graphs of a space.

    The rules about inducing paths are nearly all of the clauses. With `lazy`, they are left out until
    `tighten` is shown a graph that breaks them, which lets a solver start at once on a huge space.
    """

    def __init__(self, layout: Layout, knowledge: Knowledge, *, lazy: bool = False) -> None:
        self.layout, self.knowledge = layout, knowledge
        self.formula = Formula()
        self.relations = Relations(self.formula, layout)
        #: Patterns that the clauses only approximate. The exact check filters on them.
        self.filtered: list[Pattern] = []
        #: Literals that make a model likely to pass that filter.
        self.promising: list[Literal] = []
        self._older_pairs: dict[tuple[int, int], Literal] = {}
        self._maximal: set[tuple[int, int]] = set()
        self._separations: set[tuple[int, int]] = set()
        self._add_space()
        self._add_narrowing()
        if not lazy:
            self._add_pair_rules(constraints.pairs(layout.size), constraints.pairs(layout.size - layout.n))

    def tighten(self, code: int, window: Window) -> bool:
        """Add the rules that a model shows to be missing, and say whether there were any.

        `window` is the model's graph; for a stationary layout, the full image of its canonical ts-DAG.
        """
        if self.layout.stationary:
            chosen = self.layout.graph(code).adjacent()
            joined = [row & ~chosen[v] for v, row in enumerate(window.adjacent)]
        else:
            joined = [faults.others for faults in properties.maximal(window)]
        unequal = []
        if self.knowledge.space is Space.NECESSARY:
            unequal = [faults.others for faults in properties.equal_margins(window)]
        return self._add_pair_rules(
            *([(u, v) for v, row in enumerate(rows) for u in members(row) if u > v] for rows in (joined, unequal))
        )

    def adjacent(self, u: int, v: int) -> Literal:
        """A literal that is true if the pair is adjacent. It can be false, and so be minimized or forbidden,
        only if the pair is not; for an older pair of a ts-DMAG it cannot be required.
        """
        u, v = max(u, v), min(u, v)
        if not self._is_derived(u, v):
            return self.relations.adjacent(u, v)
        if (u, v) not in self._older_pairs:
            self._older_pairs[u, v] = self.formula.variable("adjacent", u, v)
            self.formula.add(-self.relations.adjacent(u, v), self._older_pairs[u, v])
        return self._older_pairs[u, v]

    def matches(self, pattern: Pattern) -> Literal | None:
        """A literal that is true exactly if a pattern with no variables holds; None if there is no such."""
        u, v = ends_of(pattern, self.layout.series)
        if not pattern.is_timed:
            return None
        if pattern.arrow == CAUSES:
            return self.relations.exact_ancestor(u, v)
        if self._is_derived(u, v):
            return None
        edges = dict(zip(_ARROWS, self.relations.edges(u, v), strict=True))
        return self.formula.any_of(edges[arrow] for arrow in pattern.edge_arrows)

    def _is_derived(self, u: int, v: int) -> bool:
        return self.layout.stationary and min(u, v) >= self.layout.n

    def _add_space(self) -> None:
        constraints.ancestral(self.relations)
        # Time order needs no clause: the layout has no atom that points back. A stationary one repeats.
        for space, enforce in (
            (Space.REPEATING_ORIENTATIONS, constraints.repeating_orientations),
            (Space.REPEATING_ANCESTRY, constraints.repeating_ancestral_relationships),
            (Space.PAST_REPEATING, constraints.past_repeating_adjacencies),
        ):
            if self.knowledge.space.within(space) and not self.layout.stationary:
                enforce(self.relations)

    def _add_narrowing(self) -> None:
        for fact, wanted in self.knowledge.facts(self.layout.series):
            if not fact.is_timed:
                self.formula.add(-self.relations.ever_causes(*ends_of(fact, self.layout.series)))
            elif (literal := self.matches(fact)) is not None:
                self.formula.add(literal if wanted else -literal)
            else:
                self._approximate(fact, wanted)
        if (bound := self.knowledge.max_degree) is not None:
            for v in range(self.layout.size):
                self.formula.at_most(bound, [self.adjacent(u, v) for u in range(self.layout.size) if u != v])

    def _approximate(self, fact: Pattern, wanted: bool) -> None:
        """An edge of a ts-DMAG that does not end at t has no atom, but ancestry fixes the marks it would have."""
        self.filtered.append(fact)
        graph, formula = self.relations, self.formula
        u, v = ends_of(fact, self.layout.series)
        forward, backward = graph.exact_ancestor(u, v), graph.exact_ancestor(v, u)
        marks = dict(zip(_ARROWS, [forward, backward, formula.all_of([-forward, -backward])], strict=True))
        marks_match = formula.any_of(marks[arrow] for arrow in fact.edge_arrows)
        if not wanted:
            formula.add(-marks_match, -self.adjacent(u, v))
            return
        formula.add(marks_match)
        formula.add(self.adjacent(u, v))
        past = range(self.layout.size, 2 * self.layout.size - self.layout.n)
        forks = [formula.all_of([graph.directed(x, a), graph.head(x, b)]) for x in past for a, b in ((u, v), (v, u))]
        if (direct := formula.any_of([graph.adjacent(u, v), *forks])) != FALSE:
            self.promising.append(direct)

    def _add_pair_rules(self, joined: Iterable[tuple[int, int]], unequal: Iterable[tuple[int, int]]) -> bool:
        before = len(self._maximal) + len(self._separations)
        for u, v in joined:
            if (u, v) not in self._maximal and ((u, v) in self._older_pairs or not self._is_derived(u, v)):
                self._maximal.add((u, v))
                self.formula.add(-self.relations.induced(u, v), self.adjacent(u, v))
        for u, v in unequal if self.knowledge.space is Space.NECESSARY else ():
            if (u, v) not in self._separations:
                self._separations.add((u, v))
                constraints.repeating_separation(self.relations, u, v)
        return len(self._maximal) + len(self._separations) > before
