"""A set of graphs as a formula that grows: the solver proposes, and the exact check accepts or teaches a clause."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import prod

from tsenum.classes.candidates import Candidate
from tsenum.classes.polling import polling
from tsenum.classes.propagation import Decided, propagate
from tsenum.classes.sketch import Sketch, tails_of
from tsenum.deadline import Deadline
from tsenum.encoding import constraints
from tsenum.encoding.equivalence import Marks, MarksOnSkeleton, is_true
from tsenum.encoding.formula import FALSE, TRUE, Literal
from tsenum.errors import DisagreementError, unknown
from tsenum.graphs import Graph, WindowGraph
from tsenum.solvers import Solver, solver_for
from tsenum.theory import properties
from tsenum.theory.algebra import Mask, Table, members
from tsenum.theory.knowledge import Knowledge, Space
from tsenum.theory.marginalization import canonical
from tsenum.theory.masks import Mixed, window_graph

Pair = tuple[int, int]

_CLAUSES_A_ROUND = 8


def pairs_of(table: Iterable[int]) -> Iterator[Pair]:
    """The pairs of a symmetric table, or of its first rows, the higher number first."""
    return ((u, v) for v, row in enumerate(table) for u in members(row >> v << v))


def marks_on(sketch: Sketch, space: Space, decided: Decided, deadline: Deadline) -> MarksOnSkeleton:
    stationary = sketch.stationary or space is Space.TS_DMAG
    return MarksOnSkeleton(sketch.series, space, sketch.adjacent, *decided, deadline, stationary=stationary)


class Search:
    """Finds verified graphs among the models of `marks`."""

    marks: Marks

    def __init__(self, sketch: Sketch, knowledge: Knowledge, deadline: Deadline, engine: str = "sat") -> None:
        if engine not in ("auto", "sat", "cp-sat"):
            raise unknown("engine", engine, ["auto", "sat", "cp-sat"])
        self.sketch, self.knowledge, self.deadline = sketch, knowledge, deadline
        self._engine = "sat" if engine == "auto" else engine
        self._separations: set[Pair] = set()

    @cached_property
    def solver(self) -> Solver:
        return solver_for(self.marks.formula, self._engine, self.deadline)

    def find(self, assumptions: Sequence[Literal] = (), prefer: Sequence[Literal] = ()) -> Candidate | None:
        """A graph in which the assumptions hold, or None if there is none."""
        while (model := self.solver.solve(assumptions, prefer)) is not None:
            candidate = Candidate(self.marks, model, polling(self.deadline), stationary=self.sketch.stationary)
            if not self._learn(candidate) and not self._learn_separations(candidate):
                self._verify(candidate)
                return candidate
        return None

    def _learn(self, candidate: Candidate) -> bool:
        """Add clauses that the candidate breaks, and say whether there were any."""
        unwanted, lost = self._wrong_pairs(candidate)
        add = self.marks.formula.add
        for u, v in unwanted[:: len(unwanted) // _CLAUSES_A_ROUND + 1]:
            add(self._excuse(u, v, joined=True), *candidate.against_edge(u, v))
        for u, v in () if unwanted else lost[:1]:
            add(self._excuse(u, v, joined=False), *candidate.for_edge(u, v, self.deadline))
        return bool(unwanted or lost)

    def _wrong_pairs(self, candidate: Candidate) -> tuple[list[Pair], list[Pair]]:
        """Those that it joins against the model's claim, and those that it fails to join."""
        both = list(zip(candidate.joined, self.marks.skeleton(candidate.model), strict=False))
        unwanted = pairs_of(joined & ~claimed for joined, claimed in both)
        return list(unwanted), list(pairs_of(claimed & ~joined for joined, claimed in both))

    def _excuse(self, u: int, v: int, *, joined: bool) -> Literal:
        """The literal that allows a pair to be joined, or not to be."""
        return self.marks.adjacent(u, v) if joined else -self.marks.adjacent(u, v)

    def _learn_separations(self, candidate: Candidate) -> bool:
        if self.marks.space is not Space.NECESSARY:
            return False
        unequal = set(pairs_of(faults.others for faults in properties.equal_margins(candidate.window)))
        fresh = unequal - self._separations
        self._separations |= fresh
        for u, v in sorted(fresh):
            constraints.repeating_separation(self.marks, u, v)
        return bool(fresh)

    def _verify(self, candidate: Candidate) -> None:
        if not (candidate.is_in_space() and self.knowledge.narrowing_holds(candidate.window, self.sketch.series)):
            raise self._disagreement(candidate)

    def _disagreement(self, candidate: Candidate) -> DisagreementError:
        return DisagreementError(
            f"the solver proposed a graph that fails the exact check: {self.value(candidate.window.graph)}"
        )

    def add_narrowing(self, marks: Marks) -> None:
        for fact, wanted in self.knowledge.facts(self.sketch.series):
            marks.formula.add(marks.matches(fact) if wanted else -marks.matches(fact))

    def value(self, graph: Mixed) -> WindowGraph:
        return window_graph(graph, self.sketch.series, stationary=self.sketch.stationary)

    def witnesses(self, wanted: Iterable[Literal], assumptions: Sequence[Literal] = ()) -> dict[Literal, Mixed]:
        """A graph for each of these exact literals that can hold.

        The exact check is the costly step, so each graph is made to serve as many of them as it can: all are
        assumed at once, and of each conflict only the first stays. The others wait for the next graph.
        """
        found: dict[Literal, Mixed] = {}
        pending = {literal: place for place, literal in enumerate(wanted) if literal != FALSE}
        while tried := pending.copy():
            while tried and (candidate := self.find([*assumptions, *tried])) is None:
                if not (core := tried.keys() & self.solver.core()):
                    return found
                first, *others = sorted(core, key=pending.__getitem__)
                for literal in others:
                    del tried[literal]
                if not others:
                    del tried[first], pending[first]
            if candidate is not None:
                found |= {literal: candidate.window.graph for literal in pending if is_true(literal, candidate.model)}
                pending = {literal: place for literal, place in pending.items() if literal not in found}
        return found

    def each(self, choices: Sequence[Literal], assumptions: Sequence[Literal] = ()) -> Iterator[Candidate]:
        """One graph for each way in which these exact literals can fall. Depth first, so no clause piles up."""
        pending: list[tuple[list[Literal], int]] = [([], 0)]
        while pending:
            path, depth = pending.pop()
            start = [*path[: depth - 1], -path[depth - 1]] if depth else []
            if (candidate := self.find([*assumptions, *start])) is not None:
                yield candidate
                path = [literal if is_true(literal, candidate.model) else -literal for literal in choices]
                pending += [(path, deeper + 1) for deeper in range(depth, len(path))]


class Family(Search):
    """The graphs that fit a sketch and the knowledge. `known` is one of them, if one is at hand."""

    def __init__(
        self, sketch: Sketch, knowledge: Knowledge, deadline: Deadline, engine: str = "sat", known: Mixed | None = None
    ) -> None:
        super().__init__(sketch, knowledge, deadline, engine)
        self.known = known
        self._witnesses: dict[int, tuple[Mixed, Graph]] = {}
        self.decided = propagate(sketch, knowledge.space, deadline)

    @cached_property
    def marks(self) -> Marks:  # type: ignore[override]
        marks = marks_on(self.sketch, self.knowledge.space, self.decided, self.deadline)
        marks.forbid_colliders(self.sketch.non_colliders)
        self.add_narrowing(marks)
        too_dense = self.sketch.crowded(self.knowledge.max_degree)
        if too_dense or any(heads & tails for heads, tails in zip(*self.decided, strict=True)):
            marks.formula.add()
        return marks

    def _verify(self, candidate: Candidate) -> None:
        super()._verify(candidate)
        if not self.sketch.admits(candidate.window.graph):
            raise self._disagreement(candidate)

    @cached_property
    def open_marks(self) -> dict[Pair, Literal]:
        """For each mark (at, other) that the simple rules leave open, the literal that makes it a tail."""
        return {
            (b, a): self.marks.tail(b, a)
            for b, (row, heads, tails) in enumerate(zip(self.sketch.adjacent, *self.decided, strict=True))
            for a in members(row & ~heads & ~tails & self.sketch.listed(b))
        }

    @cached_property
    def example(self) -> Mixed | None:
        """One member, if there is any."""
        if self.known is not None:
            return self.known
        candidate = self.find()
        return candidate.window.graph if candidate else None

    @cached_property
    def circles(self) -> dict[Pair, Mixed]:
        """The marks on which members differ, each with a member that has the other mark than `example`."""
        assert self.example is not None
        parents = self.example.parents
        flips = {(b, a): -tail if parents[a] >> b & 1 else tail for (b, a), tail in self.open_marks.items()}
        found = self.witnesses(flips.values())
        return {mark: found[flip] for mark, flip in flips.items() if flip in found}

    def common_marks(self) -> Decided:
        """The marks that all members share, of a family that has one."""
        assert self.example is not None
        tails: Table = tails_of(self.example)
        heads = [row & ~tails[b] for b, row in enumerate(self.sketch.adjacent)]
        for b, a in self.circles:
            heads[b] &= ~(1 << a)
            tails[b] &= ~(1 << a)
        return Decided(heads, tails)

    def dpag(self) -> WindowGraph:
        """The most informative DPAG (Def. 4.1) of a family that has a member."""
        return self.sketch.drawn(*self.common_marks())

    def witness(self, member: Mixed) -> Graph:
        """A member as evidence: the canonical ts-DAG of a ts-DMAG, and any other DMAG as it is."""
        if id(member) not in self._witnesses:
            graph = self.value(member)
            self._witnesses[id(member)] = member, canonical(graph) if self.knowledge.space is Space.TS_DMAG else graph
        return self._witnesses[id(member)][1]

    def members(self) -> Iterator[Mixed]:
        return (candidate.window.graph for candidate in self.each(self._choices(-1)))

    def count(self) -> int:
        """Groups of series that no edge joins are oriented independently, so each is listed by itself."""
        if self.example is None:
            return 0
        return prod(
            sum(1 for _ in self.each(choices)) for choices in map(self._choices, self.sketch.parts()) if choices
        )

    def _choices(self, series: Mask) -> list[Literal]:
        """The variables that decide the open marks at these series."""
        tails = (abs(tail) for (at, _), tail in self.open_marks.items() if series >> at % self.sketch.n & 1)
        return list(dict.fromkeys(tail for tail in tails if tail != TRUE))
