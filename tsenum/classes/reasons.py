"""Why a mark is forced, or why nothing fits: a set of facts from which none can be dropped.

Each fact is an assumption of the solver, on the skeleton as drawn. To drop a missing edge is to allow an
inducing path between its ends.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tsenum.classes.candidates import Candidate
from tsenum.classes.facts import Fact, Premise, drawn_facts, literal_of, premise_of
from tsenum.classes.family import Family, Pair, Search, marks_on
from tsenum.classes.framing import with_space
from tsenum.classes.propagation import Decided, by_time_order
from tsenum.deadline import Deadline
from tsenum.encoding.formula import FALSE, TRUE, Literal
from tsenum.errors import DisagreementError
from tsenum.solvers import minimal_core
from tsenum.theory.algebra import Mask, first_bits, members
from tsenum.theory.knowledge import Space
from tsenum.theory.separation import Path

#: With every mark in doubt, the rules of ancestry grow as this product.
MAX_VERTICES_TIMES_EDGES = 1_000_000

#: The knowledges that can differ in their DPAGs (Sec. 4.2), the weakest first, and what each adds.
LADDER = {
    Space.DMAG: "",
    Space.TIME_ORDERED: "time order",
    Space.REPEATING_ORIENTATIONS: "orientations repeat in time",
    Space.REPEATING_ANCESTRY: "ancestral relationships repeat in time",
    Space.TS_DMAG: "the graph comes from a ts-DAG",
}
_IN_WORDS = LADDER | {Space.PAST_REPEATING: "adjacencies repeat in the past", Space.NECESSARY: "separating sets repeat"}


def ladder_up_to(space: Space) -> list[Space]:
    return [step for step in LADDER if space.within(step)]


@dataclass(frozen=True)
class Reason:
    """Premises that suffice within the `knowledge`, and of which none can be dropped.

    If the graph is past `MAX_VERTICES_TIMES_EDGES`, the verdict stands but its premises may not be `searched`.
    """

    knowledge: Space
    premises: tuple[Premise, ...]
    searched: bool = True

    def parts(self) -> list[str]:
        """Each premise in words, then the property of the knowledge that they need."""
        if not self.searched:
            return [f"proved within '{self.knowledge}', in a graph too large to search for a minimal reason"]
        return [*map(str, self.premises), *filter(None, [_IN_WORDS[self.knowledge]])]

    def __str__(self) -> str:
        return "; ".join(self.parts())


class Reasoner:
    """Answers for the weakest knowledge that suffices."""

    def __init__(self, family: Family, deadline: Deadline) -> None:
        self._deadline = deadline
        self._family, self._sketch, self._space = family, family.sketch, family.knowledge.space
        self._weaker: dict[Space, Family] = {}
        self._doubts: dict[Space, _Doubts] = {}

    def why(self, at: int, other: int, *, is_tail: bool) -> Reason:
        """Why every member has this mark."""
        if reason := self._plain_tail(at, other) if is_tail else self._plain_head(at, other):
            return reason
        return self._weakest((at, other), is_tail)

    def conflict(self) -> Reason:
        """Why there is no member."""
        return self._weakest(None, False)

    def _weakest(self, mark: Pair | None, is_tail: bool) -> Reason:
        if self._sketch.size * sum(map(int.bit_count, self._sketch.adjacent)) // 2 > MAX_VERTICES_TIMES_EDGES:
            return Reason(self._space, (), searched=False)
        spaces = ladder_up_to(self._space)
        if self._sketch.stationary:
            # Here orientations repeat from the start, and then ancestry does too (Lemma 3.3).
            spaces = [space for space in spaces if space in (Space.REPEATING_ORIENTATIONS, Space.TS_DMAG)]
        space = next(
            (space for space in spaces if space is not self._space and self._suffices(space, mark)), self._space
        )
        if space not in self._doubts:
            self._doubts[space] = _Doubts(self._family, space, self._deadline)
        return Reason(space, self._doubts[space].refute(mark, is_tail))

    def _suffices(self, space: Space, mark: Pair | None) -> bool:
        if space not in self._weaker:
            ours = self._family
            self._weaker[space] = Family(
                ours.sketch, with_space(ours.knowledge, space), self._deadline, known=ours.example
            )
        family = self._weaker[space]
        return family.example is None if mark is None else mark not in family.circles

    def _plain_head(self, b: int, a: int) -> Reason | None:
        sketch = self._sketch
        if self._space.within(Space.TIME_ORDERED) and a // sketch.n > b // sketch.n:
            return Reason(Space.TIME_ORDERED, ())
        if not sketch.heads[b] >> a & 1:
            return None
        fact = Fact("head", (b, a))
        if ends := sketch.colliders.get((a, b)):
            fact = Fact("collider", (a, b, members(ends & ~sketch.adjacent[a] or ends)[0]))
        return Reason(Space.DMAG, (premise_of(fact, sketch),))

    def _plain_tail(self, b: int, c: int) -> Reason | None:
        for a in reversed(members(self._sketch.non_colliders.get((c, b), 0))):
            if head := self._plain_head(b, a):
                triple = premise_of(Fact("non-collider", (a, b, c)), self._sketch)
                return Reason(head.knowledge, (*head.premises, triple))
        return None


class _Doubts(Search):
    """The marks on a skeleton under one knowledge, with every fact open to doubt."""

    def __init__(self, family: Family, space: Space, deadline: Deadline) -> None:
        super().__init__(family.sketch, family.knowledge, deadline)
        sketch = self.sketch
        later = [a & b for a, b in zip(by_time_order(sketch, space), sketch.adjacent, strict=True)]
        self.marks = marks_on(sketch, space, Decided(later, [0] * sketch.size), self.deadline)
        self._facts: dict[Literal, Fact | Premise] = {}
        self._around: dict[Mask, list[Literal]] = {}
        self._guards: dict[Fact, Literal] = {}
        self._assumed: list[Literal] = []
        self._assumes_skeleton = False

    def refute(self, mark: Pair | None, is_tail: bool) -> tuple[Premise, ...]:
        """Premises that rule out the opposite of a mark or, with no mark, every graph."""
        opposite = TRUE if mark is None else self.marks.tail(*mark) * (-1 if is_tail else 1)
        nearby = self._repeats_of(mark) if mark else 0
        # The plainest premises get the first try: those at the edge itself, and no missing edge.
        for around, whole_skeleton in ((nearby, False), (-1, False), (-1, True)):
            literals = self._literals(around)
            if self._try([opposite, *literals, *self._narrowing], whole_skeleton=whole_skeleton) is None:
                return self._minimal(opposite, self.solver.core())
        raise DisagreementError("two encodings disagree on whether a graph fits")

    def _minimal(self, opposite: Literal, core: Sequence[Literal]) -> tuple[Premise, ...]:
        doubted = sorted(literal for literal in core if literal in self._facts)
        needed = minimal_core(self.solver, doubted, lambda assumed: self._try([opposite, *assumed]))
        return tuple(self._premise(self._facts[literal], without) for literal, without in reversed(needed.items()))

    def _premise(self, fact: Fact | Premise, without: Candidate) -> Premise:
        if isinstance(fact, Premise):
            return fact
        path = (
            Path.of(without.inducing_path(*fact.vertices), self.sketch.names) if fact.kind == "missing-edge" else None
        )
        return premise_of(fact, self.sketch, path)

    def _try(self, assumed: list[Literal], *, whole_skeleton: bool = False) -> Candidate | None:
        self._assumed, self._assumes_skeleton = assumed, whole_skeleton
        if whole_skeleton:
            assumed += self._guards.values()
        return self.find(assumed)

    def _wrong_pairs(self, candidate: Candidate) -> tuple[list[Pair], list[Pair]]:
        if self._assumes_skeleton:
            return super()._wrong_pairs(candidate)
        assumed = set(self._assumed)
        held = {(fact.vertices[0], fact.vertices[1]) for fact, guard in self._guards.items() if guard in assumed}
        unwanted, lost = super()._wrong_pairs(candidate) if held else ([], [])
        return [pair for pair in unwanted if pair in held], [pair for pair in lost if pair in held]

    def _excuse(self, u: int, v: int, *, joined: bool) -> Literal:
        fact = Fact("missing-edge" if joined else "edge", (u, v))
        if fact not in self._guards:
            self._assumed.append(guard := self.marks.formula.variable(fact.kind, u, v))
            self._guards[fact], self._facts[guard] = guard, fact
        return -self._guards[fact]

    def _verify(self, candidate: Candidate) -> None:
        """With facts dropped, a model is not meant to be a member."""

    def _literals(self, around: Mask) -> list[Literal]:
        if around not in self._around:
            facts = ((literal_of(fact, self.marks), fact) for fact in drawn_facts(self.sketch, around))
            self._around[around] = list(dict.fromkeys(self._named(*fact) for fact in facts if fact[0] != TRUE))
        return self._around[around]

    def _named(self, literal: Literal, fact: Fact | Premise) -> Literal:
        """A variable of the fact's own, so that a core names facts, and never the mark in question."""
        variable = self.marks.formula.variable("fact", literal)
        if variable not in self._facts:
            self._facts[variable] = fact
            self.marks.formula.add(-variable, literal)
        return variable

    @cached_property
    def _narrowing(self) -> list[Literal]:
        literals = []
        for pattern, wanted in self.knowledge.facts(self.sketch.series):
            premise = Premise("pattern", (), f"'{pattern}' is {'required' if wanted else 'forbidden'}")
            literals.append(self._named(self.marks.matches(pattern) * (1 if wanted else -1), premise))
        if crowded := self.sketch.crowded(self.knowledge.max_degree):
            literals.append(self._named(FALSE, Premise("degree", (), crowded)))
        return literals

    def _repeats_of(self, vertices: Iterable[int]) -> Mask:
        first_series = first_bits(self.sketch.size) // first_bits(self.sketch.n)
        return sum(first_series << series for series in {vertex % self.sketch.n for vertex in vertices})
