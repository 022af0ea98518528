"""The single statements that a sketch makes. Reasons, conflicts and repairs are sets of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tsenum.classes.sketch import Sketch
from tsenum.encoding.equivalence import Marks, MarksOnSkeleton
from tsenum.encoding.formula import Literal
from tsenum.graphs import Vertex
from tsenum.theory.algebra import Mask, members
from tsenum.theory.separation import Path


class Fact(NamedTuple):
    """A `head` or `tail` at the first of two vertices, a `collider` or `non-collider` at the middle of three, or
    an `edge` or a `missing-edge` between two.
    """

    kind: str
    vertices: tuple[int, ...]


@dataclass(frozen=True)
class Premise:
    """One statement in a reason or a conflict. Its kind is that of a `Fact`, or `pattern` or `degree`.

    For a missing edge, `path` is an inducing path that the other premises would put there.
    """

    kind: str
    vertices: tuple[Vertex, ...]
    text: str
    path: Path | None = None

    def __str__(self) -> str:
        return f"{self.text} (else {self.path} would join them)" if self.path else self.text


def drawn_facts(sketch: Sketch, around: Mask = -1) -> Iterator[Fact]:
    """The marks and triples at the vertices in `around`; of a stationary sketch, those that reach t."""
    covered = [0] * sketch.size
    # A head needs only one of its colliders, and an unshielded one is the easiest to see.
    for shielded in (False, True):
        for (a, b), ends in sketch.colliders.items():
            ends &= sketch.adjacent[a] if shielded else ~sketch.adjacent[a]
            if ends and around >> b & 1 and not covered[b] >> a & 1:
                c = members(ends & ~covered[b] or ends)[0]
                covered[b] |= 1 << a | 1 << c
                if _is_listed(sketch, a, b, c):
                    yield Fact("collider", (max(a, c), b, min(a, c)))
    for b in range(sketch.size):
        for kind, row in (("head", sketch.heads[b] & ~covered[b]), ("tail", sketch.tails[b])):
            if around >> b & 1:
                yield from (Fact(kind, (b, a)) for a in members(row & sketch.listed(b)))
    for (c, b), ends in sketch.non_colliders.items():
        if around >> b & 1:
            yield from (Fact("non-collider", (a, b, c)) for a in members(ends >> c << c) if _is_listed(sketch, a, b, c))


def _is_listed(sketch: Sketch, *vertices: int) -> bool:
    return not sketch.stationary or min(vertices) < sketch.n


def literal_of(fact: Fact, marks: Marks) -> Literal:
    """Whether a fact holds. One about marks holds also where the edges or the gap that it speaks of are gone."""
    kind, (a, b, *rest) = fact
    formula = marks.formula
    if kind in ("edge", "missing-edge"):
        return marks.adjacent(a, b) if kind == "edge" else -marks.adjacent(a, b)
    if kind in ("head", "tail"):
        return formula.any_of([-marks.adjacent(a, b), marks.tail(a, b) if kind == "tail" else -marks.tail(a, b)])
    (c,) = rest
    has_tail = formula.any_of([marks.tail(b, a), marks.tail(b, c)])
    return -has_tail if kind == "collider" else formula.any_of([has_tail, *_gone(marks, a, b, c)])


def _gone(marks: Marks, a: int, b: int, c: int) -> list[Literal]:
    if isinstance(marks, MarksOnSkeleton):
        return []
    return [-marks.adjacent(a, b), -marks.adjacent(b, c), marks.adjacent(a, c)]


def premise_of(fact: Fact, sketch: Sketch, path: Path | None = None) -> Premise:
    kind, numbers = fact
    vertices = tuple(map(sketch.names.vertex, numbers))
    a, b, c = vertices[0], vertices[1], vertices[-1]
    if kind in ("head", "tail"):
        text = f"{sketch.edge(*numbers)} has a {kind} at {a}"
    elif kind in ("edge", "missing-edge"):
        text = f"{a} and {b} are {'adjacent' if kind == 'edge' else 'not adjacent'}"
    else:
        text = f"{a} *-> {b} <-* {c} is a collider" if kind == "collider" else f"{a} *-* {b} *-* {c} is no collider"
        text += " (on a discriminating path)" * (sketch.adjacent[numbers[0]] >> numbers[2] & 1)
    return Premise(kind, vertices, text, path)
