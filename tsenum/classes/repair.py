"""The fewest changes that make a learned DPAG fit.

A change turns a mark round, lets a triple be a collider, or adds or removes an edge. The SAT solver finds sets
of facts that conflict; CP-SAT finds the fewest facts that meet them all. Once dropping those leaves a verified
graph, no repair is smaller.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from tsenum.classes.candidates import Candidate
from tsenum.classes.facts import Fact, drawn_facts, literal_of
from tsenum.classes.family import Family, Search
from tsenum.encoding.atoms import Layout
from tsenum.encoding.constraints import pairs
from tsenum.encoding.equivalence import Marks, is_true
from tsenum.encoding.formula import Formula, Literal
from tsenum.errors import InputError, TimeLimitError
from tsenum.graphs import Vertex, WindowGraph
from tsenum.solvers import minimal_core
from tsenum.theory.algebra import Table, members
from tsenum.theory.knowledge import Space

MAX_REPAIR_VERTICES = 200
MOST_LISTED = 20


@dataclass(frozen=True)
class Change:
    """One step of a repair: `add-edge`, `remove-edge`, `head-to-tail`, `tail-to-head` or `collider`."""

    kind: str
    vertices: tuple[Vertex, ...]
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Repairs:
    """The repairs with the fewest changes, which is proved. `options` lists them, or some if not `all_listed`.

    Where they disagree on whether the `disputed` pairs are adjacent, `graphs` has the refined graph of each
    skeleton that is listed.
    """

    options: tuple[tuple[Change, ...], ...]
    all_listed: bool
    disputed: tuple[tuple[Vertex, Vertex], ...]
    graphs: tuple[WindowGraph, ...]

    @property
    def changes(self) -> int:
        return len(self.options[0])

    @property
    def unique(self) -> bool:
        return len(self.options) == 1


def repaired(family: Family) -> tuple[WindowGraph, Repairs] | None:
    """The smallest repairs, and one of their skeletons with the marks on which they all agree.

    None if the knowledge contradicts itself, so that no change to the graph helps.
    """
    if family.sketch.size > MAX_REPAIR_VERTICES:
        raise InputError(
            f"the window has {family.sketch.size:,} vertices; the limit for a repair is {MAX_REPAIR_VERTICES}"
        )
    search = _Mending(family)
    try:
        return search.result() if search.keep_only_the_smallest() else None
    except TimeLimitError as error:
        if search.best is None:
            raise
        status = "proved minimal, but others may tie" if search.is_proved else "not proved minimal"
        changes = "; ".join(map(str, search.best))
        raise TimeLimitError(f"{error}. The best repair so far is {status}: {changes}") from None


class _Mending(Search):
    """Any skeleton, and a variable for each fact of the sketch that says whether it is kept."""

    def __init__(self, family: Family) -> None:
        super().__init__(family.sketch, family.knowledge, family.deadline)
        sketch, space = self.sketch, self.knowledge.space
        stationary = sketch.stationary or space is Space.TS_DMAG
        layout = Layout.on_pairs(
            sketch.series, sketch.tau, stationary=stationary, time_ordered=space.within(Space.TIME_ORDERED)
        )
        self.marks = marks = Marks(layout, space, derives_older=stationary and not sketch.stationary)
        self.add_narrowing(marks)
        if (bound := self.knowledge.max_degree) is not None:
            for v in range(sketch.size):
                marks.formula.at_most(bound, [marks.adjacent(u, v) for u in range(sketch.size) if u != v])
        self._pairs = {
            (u, v): self._kept(Fact("edge" if sketch.adjacent[v] >> u & 1 else "missing-edge", (u, v)))
            for u, v in pairs(sketch.size)
            if sketch.listed(v) >> u & 1
        }
        self._facts = dict([*self._pairs.values(), *map(self._kept, drawn_facts(sketch))])
        self._suspects: list[Literal] = []
        self.best: tuple[Change, ...] | None = None
        self.is_proved = False

    def _kept(self, fact: Fact) -> tuple[Literal, Fact]:
        formula, holds = self.marks.formula, literal_of(fact, self.marks)
        kept = formula.variable("kept", fact.kind, *fact.vertices)
        formula.add(-kept, holds)
        formula.add(kept, -holds)
        return kept, fact

    def keep_only_the_smallest(self) -> bool:
        """Narrow the formula to the repairs with the fewest changes, and say whether there is any."""
        conflicts: list[list[Literal]] = []
        dropped: set[Literal] = set()
        while not self.is_proved:
            known = len(conflicts)
            if (found := self._mend_without(dropped, conflicts)) is None:
                return False
            changes = self._changes(found)
            self.best = min(changes, self.best or changes, key=len)
            self.is_proved = len(conflicts) == known
            if not self.is_proved:
                dropped = self._fewest_meeting(conflicts)
        # Any smallest repair meets every conflict, so it is among the fewest for each group of them.
        for group in _connected(conflicts):
            self.marks.formula.at_most(len(group & dropped), [-kept for kept in sorted(group)])
            self._suspects += sorted(group)
        for kept in self._facts.keys() - self._suspects:
            self.marks.formula.add(kept)
        return True

    def _mend_without(self, dropped: Iterable[Literal], conflicts: list[list[Literal]]) -> Candidate | None:
        """A graph that keeps the other facts. Each conflict in its way is noted, and then dropped whole."""
        facts, given_up = list(self._facts), set(dropped)
        while (found := self.find([kept for kept in facts if kept not in given_up], facts)) is None:
            # The conflict is minimal for the clauses learned so far.
            if not (conflict := list(minimal_core(self.solver, self.solver.core(), self.solver.solve))):
                return None
            conflicts.append(conflict)
            given_up.update(conflict)
        return found

    def _fewest_meeting(self, conflicts: list[list[Literal]]) -> set[Literal]:
        from tsenum.solvers.cp_sat import CpSatSolver

        formula = Formula()
        variables = {kept: formula.variable("dropped", kept) for conflict in conflicts for kept in conflict}
        for conflict in conflicts:
            formula.add(*(variables[kept] for kept in conflict))
        model = CpSatSolver(formula, self.deadline).minimize(list(variables.values()))
        assert model is not None
        return {kept for kept, variable in variables.items() if is_true(variable, model)}

    def result(self) -> tuple[WindowGraph, Repairs]:
        options = list(islice(self.each(self._suspects), MOST_LISTED + 1))
        kept = {pair: literal for pair, (literal, _) in self._pairs.items() if literal in self._suspects}
        possible = self.witnesses([sign * literal for literal in kept.values() for sign in (1, -1)])
        disputed = [pair for pair, literal in kept.items() if literal in possible and -literal in possible]
        # The skeleton that is shown stays as drawn wherever it can. Names settle the rest, not the column order.
        disputed.sort(key=lambda pair: sorted(map(self.sketch.names.vertex, pair)))
        choice: list[Literal] = []
        for pair in disputed:
            choice.append(kept[pair] if self.find([*choice, kept[pair]]) else -kept[pair])
        shown = self.find(choice)
        assert shown is not None
        skeletons = {
            tuple(kept[pair] if is_true(kept[pair], option.model) else -kept[pair] for pair in disputed): option
            for option in [shown, *options[:MOST_LISTED]]
        }
        repairs = Repairs(
            tuple(sorted(map(self._changes, options[:MOST_LISTED]), key=lambda changes: list(map(str, changes)))),
            len(options) <= MOST_LISTED,
            tuple(self._ends(*pair) for pair in disputed),
            tuple(self._refined(option, literals) for literals, option in skeletons.items() if disputed),
        )
        return self._refined(shown, ()), repairs

    def _refined(self, example: Candidate, assumptions: Sequence[Literal]) -> WindowGraph:
        """The example's skeleton, with each mark that no repair under the assumptions has otherwise."""
        marks, adjacent, parents = self.marks, example.window.adjacent, example.window.graph.parents
        flips = {}
        for b, row in enumerate(adjacent):
            for a in members(row & self.sketch.listed(b)):
                flips[b, a] = -literal_of(Fact("tail" if parents[a] >> b & 1 else "head", (b, a)), marks)
        possible = self.witnesses(flips.values(), assumptions)
        heads: Table = [0] * len(adjacent)
        tails = heads.copy()
        for (b, a), flip in flips.items():
            if flip not in possible:
                (tails if parents[a] >> b & 1 else heads)[b] |= 1 << a
        return self.sketch.drawn(heads, tails, adjacent)

    def _ends(self, u: int, v: int) -> tuple[Vertex, Vertex]:
        edge = self.sketch.edge(u, v)
        return edge.left, edge.right

    def _changes(self, candidate: Candidate) -> tuple[Change, ...]:
        return tuple(self._change(fact) for kept, fact in self._facts.items() if not is_true(kept, candidate.model))

    def _change(self, fact: Fact) -> Change:
        vertices = tuple(map(self.sketch.names.vertex, fact.vertices))
        edge = self.sketch.edge(*fact.vertices[:2])
        kind, text = {
            "edge": ("remove-edge", f"remove {edge}"),
            "missing-edge": ("add-edge", f"add an edge between {edge.left} and {edge.right}"),
            "head": ("head-to-tail", f"make the head at {vertices[0]} on {edge} a tail"),
            "tail": ("tail-to-head", f"make the tail at {vertices[0]} on {edge} a head"),
            "non-collider": ("collider", f"make {vertices[0]} *-> {vertices[1]} <-* {vertices[-1]} a collider"),
        }[fact.kind]
        return Change(kind, vertices, text)


def _connected(conflicts: Iterable[Iterable[Literal]]) -> list[set[Literal]]:
    groups: list[set[Literal]] = []
    for conflict in map(set, conflicts):
        touched = [group for group in groups if group & conflict]
        groups = [group for group in groups if not group & conflict] + [conflict.union(*touched)]
    return groups
