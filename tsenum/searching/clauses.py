"""A claim as clauses, on top of the encoding of the space that it implies.

Every fact that has a literal here has an exact one, so it may stand under `not` and `or`. The others count as
true, and filter afterwards.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise

from tsenum.encoding.atoms import Layout
from tsenum.encoding.constraints import pairs
from tsenum.encoding.formula import FALSE, TRUE, Formula, Literal
from tsenum.encoding.relations import Relations
from tsenum.encoding.space import SpaceEncoding, layout_of
from tsenum.graphs.patterns import Pattern
from tsenum.searching.claims import Claim, Fact, fold
from tsenum.searching.least_model import LeastModel, is_true
from tsenum.searching.subjects import Subject, is_branch_free
from tsenum.searching.vocabulary import ADDS, LACKS
from tsenum.solvers import Model
from tsenum.theory.knowledge import Knowledge, Space
from tsenum.theory.masks import Mixed, numbering

_EAGER_VERTICES = 8


def is_constraint(fact: Fact) -> bool:
    """Whether the clauses decide the fact. Equal margins they can only enforce, as part of a space."""
    return is_branch_free(fact) and fact.subject != "equal_margins"


class ClaimEncoding:
    """A choice for each pair of the window, in `ts-dmag` too, so that every edge can be named and counted."""

    def __init__(self, claim: Claim, space: Space, series: tuple[str, ...], tau: int) -> None:
        knowledge = Knowledge(space)
        self.layout = layout_of(series, tau, knowledge)
        self._lazy = self.layout.size > _EAGER_VERTICES
        self._space = SpaceEncoding(self.layout, knowledge, lazy=self._lazy)
        self.formula, self._graph = self._space.formula, self._space.relations
        self._image = _Image(self._graph)
        self._literals: dict[object, Literal] = {}
        self._pairs = [self._graph.adjacent(u, v) for u, v in pairs(self.layout.size)]
        # Entry k of the last column says that more than so many of the first k pairs are adjacent.
        self._counter = [[TRUE] * (len(self._pairs) + 1)]
        self.formula.add(fold(claim, self._literal, self.formula.all_of, self.formula.any_of))

    def tighten(self, model: Model, subject: Subject) -> bool:
        """Add the clauses that a model shows to be missing, and say whether there were any."""
        if self._lazy and self._space.tighten(self.layout.code_of_model(model), subject.window):
            return True
        return self._image.tighten(model, subject)

    def at_most_edges(self, bound: int) -> Literal:
        """A literal to assume. The sequential counter behind it grows by one column for each bound."""
        while len(self._counter) < bound + 2:
            column = [FALSE]
            for fewer, adjacent in zip(self._counter[-1], self._pairs, strict=False):
                column.append(self.formula.fresh("edges"))
                self.formula.add(-column[-2], column[-1])
                self.formula.add(-fewer, -adjacent, column[-1])
            self._counter.append(column)
        return -self._counter[bound + 1][-1]

    def comes_before(self, graph: Mixed) -> Literal:
        """A literal to assume: at the first of `_order` where they differ, the model has the edge and `graph` not."""
        code, keeps_up, ways = self.layout.code(graph), TRUE, []
        for variable in self._order:
            with_edge = self.formula.all_of([keeps_up, variable])
            if code >> variable - 1 & 1:
                keeps_up = with_edge
            else:
                ways.append(with_edge)
        return self.formula.any_of(ways)

    def break_symmetry(self, alike: Sequence[int]) -> None:
        """Drop each graph that a swap of two of these series moves forward in `_order`. Every orbit keeps its first."""
        formula, n = self.formula, self.layout.n
        for a, b in pairwise(alike):
            moves, equal_so_far, compared = {a: b - a, b: a - b}, TRUE, set()
            for variable in self._order:
                source, target, is_directed = self.layout.atoms[variable - 1]
                ends = source + moves.get(source % n, 0), target + moves.get(target % n, 0)
                swapped = self._graph.directed(*ends) if is_directed else self._graph.bidirected(*ends)
                compared.add(variable)
                if swapped not in compared:
                    still_equal = formula.fresh("equal")
                    formula.add(-equal_so_far, variable, -swapped)
                    formula.add(-equal_so_far, variable, still_equal)
                    formula.add(-equal_so_far, -swapped, still_equal)
                    equal_so_far = still_equal

    @cached_property
    def _order(self) -> list[Literal]:
        """The atoms, in the order in which graph text lists edges."""
        vertices = numbering(self.layout.series).oldest_first(self.layout.tau)
        edges = (self._graph.edges(u, v) for u, v in combinations(vertices, 2))
        return [literal for forward, back, both in edges for literal in (forward, both, back) if literal != FALSE]

    def _literal(self, fact: Fact) -> Literal:
        if not is_constraint(fact):
            return TRUE
        if fact.subject not in self._literals:
            self._literals[fact.subject] = self._defined(fact.subject)
        return self._literals[fact.subject] * (1 if fact.wanted else -1)

    def _defined(self, subject: object) -> Literal:
        if isinstance(subject, Pattern):
            return self._space.matches(subject) or self._image.ever_causes(subject)
        if subject in (LACKS.subject, ADDS.subject):
            way = 1 if subject == LACKS.subject else -1
            return self.formula.any_of(map(self.formula.all_of, self._image.differences(way)))
        return -self.formula.any_of(map(self.formula.all_of, _faults(str(subject), self._graph)))


def _faults(name: str, graph: Relations) -> Iterator[list[Literal]]:
    """Each way in which a property can fail, as literals that then hold together."""
    n = graph.n
    for u, v in pairs(graph.size):
        if name == "time_order" and u // n > v // n:
            yield [graph.directed(v, u)]
        elif name == "repeating_orientations":
            for shift in range(n, graph.size - u, n):
                for later, earlier in zip(graph.edges(u, v), graph.edges(u + shift, v + shift), strict=True):
                    yield [later, -earlier, graph.adjacent(u + shift, v + shift)]
        elif name != "time_order" and u + n < graph.size:
            for later, earlier in zip(_repeated(name, graph, u, v), _repeated(name, graph, u + n, v + n), strict=True):
                yield [later, -earlier]
                if name != "past_repeating_adjacencies":
                    yield [-later, earlier]


def _repeated(name: str, graph: Relations, u: int, v: int) -> list[Literal]:
    """What a property says must be the same for a pair and for its copy."""
    if name == "repeating_ancestral_relationships":
        return [graph.exact_ancestor(u, v), graph.exact_ancestor(v, u)]
    return graph.edges(u, v) if name == "repeating_edges" else [graph.adjacent(u, v)]


class _Image:
    """Literals about the canonical ts-DAG and its image.

    Whether a pair is adjacent in the image starts as a free variable, and gets its rules once a model has it wrong.
    """

    def __init__(self, graph: Relations) -> None:
        self._graph, self._formula = graph, graph.formula
        self._adjacent: dict[tuple[int, int], Literal] = {}
        self._defined: set[tuple[int, int]] = set()
        self._causes: dict[Pattern, Literal] = {}

    @cached_property
    def _process(self) -> Relations:
        layout = self._graph.layout
        return Relations(Formula(), Layout.on_pairs(layout.series, layout.tau, stationary=True, time_ordered=True))

    @cached_property
    def _least(self) -> LeastModel:
        graph, links = self._graph, []
        for source, target, is_directed in self._process.layout.atoms:
            edge = graph.directed if is_directed else graph.bidirected
            shifts = range(0, graph.size - max(source, target), graph.n)
            links.append(self._formula.all_of(edge(source + shift, target + shift) for shift in shifts))
        return LeastModel(self._formula, self._process.formula, links)

    def ever_causes(self, pattern: Pattern) -> Literal:
        ends = (self._graph.layout.series.index(term.name) for term in (pattern.left, pattern.right))
        self._causes[pattern] = self._least.literal(self._process.ever_causes(*ends))
        return self._causes[pattern]

    def differences(self, way: int) -> Iterator[list[Literal]]:
        """For each possible edge: the graph has it and the image does not or, if `way` is -1, the reverse."""
        for u, v in pairs(self._graph.size):
            adjacent = self._adjacent[u, v] = self._formula.variable("image", u, v)
            forward, backward = (self._least.literal(self._process.ancestor(*ends)) for ends in ((u, v), (v, u)))
            self._formula.add(-self._least.literal(self._process.bidirected(u, v)), adjacent)
            for ends in ((u, v), (v, u)):
                self._formula.add(-self._least.literal(self._process.directed(*ends)), adjacent)
            for edge, marks in zip(
                self._graph.edges(u, v), [[forward], [backward], [-forward, -backward]], strict=True
            ):
                yield [way * edge, -way * self._formula.all_of([adjacent, *marks])]

    def tighten(self, model: Model, subject: Subject) -> bool:
        if not self._adjacent and not self._causes:
            return False
        truth = subject.image.adjacent()
        wrong = {(u, v) for (u, v), literal in self._adjacent.items() if is_true(literal, model) != truth[v] >> u & 1}
        looped = self._least.rule_out_loops(model) if self._may_loop(model, subject, wrong) else False
        for u, v in sorted(undefined := wrong - self._defined):
            ways = [self._process.induced(u, v), self._process.directed(u, v), self._process.directed(v, u)]
            joined = self._formula.any_of(map(self._least.literal, ways))
            self._formula.add(-joined, self._adjacent[u, v])
            self._formula.add(joined, -self._adjacent[u, v])
        self._defined |= undefined
        return looped or bool(undefined)

    def _may_loop(self, model: Model, subject: Subject, wrong: set[tuple[int, int]]) -> bool:
        """Looking for loops is slow, and needed only if a literal that has its rules is wrong."""
        mistaken = (is_true(literal, model) != subject.holds(Fact(cause)) for cause, literal in self._causes.items())
        return not wrong.isdisjoint(self._defined) or any(mistaken)
