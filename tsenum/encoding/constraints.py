"""The properties of `theory/properties.py`, as clauses that enforce them."""

from collections.abc import Iterator

from tsenum.encoding.formula import FALSE, Literal
from tsenum.encoding.relations import Relations


def pairs(size: int) -> Iterator[tuple[int, int]]:
    """Each pair of the first so many vertices, the higher number first."""
    return ((u, v) for v in range(size) for u in range(v + 1, size))


def ancestral(graph: Relations) -> None:
    """A pair has one edge at most, and no head points at an ancestor. Ancestry is only forbidden: exact."""
    for source, target, is_directed in graph.layout.atoms:
        if is_directed:
            graph.formula.add(-graph.directed(source, target), -graph.ancestor(target, source))
        else:
            for u, v in ((source, target), (target, source)):
                graph.formula.add(-graph.bidirected(u, v), -graph.ancestor(u, v))


def repeating_orientations(graph: Relations) -> None:
    """Def. 3.2.2: two copies of a pair cannot carry different edges. No auxiliary variable."""
    for u, v in pairs(graph.size):
        for shift in range(graph.n, graph.size - u, graph.n):
            for kind, later in enumerate(graph.edges(u, v)):
                for other_kind, earlier in enumerate(graph.edges(u + shift, v + shift)):
                    if kind != other_kind:
                        graph.formula.add(-later, -earlier)


def repeating_ancestral_relationships(graph: Relations) -> None:
    """Def. 3.2.3. It requires ancestors as well as forbidding them, so they need their support clauses."""
    n = graph.n
    for pair in pairs(graph.size - n):
        for u, v in (pair, pair[::-1]):
            later, earlier = graph.exact_ancestor(u, v), graph.exact_ancestor(u + n, v + n)
            graph.formula.add(-later, earlier)
            graph.formula.add(later, -earlier)


def past_repeating_adjacencies(graph: Relations) -> None:
    """Def. 3.2.5. No auxiliary variable."""
    for u, v in pairs(graph.size - graph.n):
        for later in graph.edges(u, v):
            graph.formula.add(-later, *graph.edges(u + graph.n, v + graph.n))


def repeating_separation(graph: Relations, u: int, v: int) -> None:
    """Def. 3.2.4 for one pair of the latest tau steps, in a DMAG with repeating ancestral relationships.

    The pair's copy one step earlier is adjacent exactly if, with the oldest step hidden, an inducing path
    joins the pair. Such a path runs through ancestors of its ends, and each vertex on it that is not hidden
    is a collider. Horn rules forbid it. To require it, each vertex that the path enters picks a successor
    and is entered once, so the path cannot loop and must arrive. Both take a few clauses for each pair of
    vertices.
    """
    formula, hidden_from = graph.formula, graph.size - graph.n
    must_join = graph.adjacent(u + graph.n, v + graph.n)
    usable = {w: formula.any_of(graph.exact_ancestor(w, end) for end in (u, v)) for w in range(graph.size)}
    stops = [w for w in usable if usable[w] != FALSE]

    def step(a: int, b: int) -> Literal:
        forward, backward, bidirected = graph.edges(a, b)
        may_have_tail = [w in (u, v) or w >= hidden_from for w in (a, b)]
        return formula.any_of([bidirected, *[forward] * may_have_tail[0], *[backward] * may_have_tail[1]])

    steps = {(a, b): step(a, b) for a in stops for b in stops if a != b and a != v and b != u}
    steps = {ends: literal for ends, literal in steps.items() if literal != FALSE}
    walked = {w: formula.variable("walked", u, v, w) for w in stops}
    picked = {ends: formula.variable("picked", u, v, *ends) for ends in steps}
    formula.add(walked[u])
    formula.add(-walked[v], must_join)
    for (a, b), literal in steps.items():
        formula.add(-walked[a], -literal, -usable[b], walked[b])
        formula.add(-picked[a, b], literal)
    for w in stops:
        entering = [picked[a, w] for a in stops if (a, w) in picked]
        formula.at_most(1, entering)
        if w != v:
            on_path = must_join if w == u else formula.any_of(entering)
            formula.add(-on_path, usable[w])
            formula.add(-on_path, *(picked[w, b] for b in stops if (w, b) in picked))
