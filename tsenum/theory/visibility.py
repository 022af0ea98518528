"""Visible edges (Zhang 2008, "Causal reasoning with ancestral graphs").

`A --> B` in a DMAG says that A causes B, and leaves open whether a hidden vertex confounds them too. None does if
the edge is visible: some vertex that is not adjacent to B has an edge into A, or a collider path into A whose inner
vertices are all parents of B.
"""

from tsenum.errors import InputError
from tsenum.graphs import Edge, Graph, Mark
from tsenum.theory.algebra import ONE_GRAPH, Table
from tsenum.theory.marginalization import restored
from tsenum.theory.masks import Mixed, as_dmag_candidate, mixed_of, numbering
from tsenum.theory.verdict import Verdict


def visible_parents(graph: Mixed) -> Table:
    """For each vertex of a DMAG, the parents whose edge to it is visible."""
    adjacent = graph.adjacent()
    into = graph.heads()
    visible = [0] * len(adjacent)
    for child, parents in enumerate(graph.parents):
        # Parents that bidirected edges join to each other share their collider paths, so they are decided together.
        undecided = parents
        while undecided:
            district = ONE_GRAPH.head_start(undecided & -undecided, graph.siblings, parents).passed
            undecided &= ~district
            if ONE_GRAPH.gather(district, into) & ~adjacent[child]:
                visible[child] |= district
    return visible


def confounded_where_invisible(graph: Graph) -> list[Edge]:
    """The edges of a DMAG, with a `<->` beside each `-->` that is not visible. A stationary one is restored first.

    Read as an ADMG, the result has the DMAG's causal paths and all its other paths, and an effect that starts along an
    invisible edge has a back door that cannot be closed. So a set that adjusts for an effect in it meets the
    generalized adjustment criterion in the DMAG (Perkovic et al. 2018), and is valid in every ts-DAG behind that.
    """
    dmag = restored(as_dmag_candidate(graph))
    verdict = Verdict(dmag)
    for name in () if dmag is not graph else ("ancestral", "maximal", "time_order"):
        if where := verdict.violation(name):
            raise InputError(f"this is not a time-ordered DMAG: {where}")
    number, visible = numbering(dmag.series).number, visible_parents(mixed_of(dmag))
    edges = list(dmag.edges)
    for edge in dmag.edges:
        cause, tail, _, effect = edge.flipped() if edge.right_mark is Mark.TAIL else edge
        if tail is Mark.TAIL and not visible[number(effect)] >> number(cause) & 1:
            edges.append(Edge(edge.left, Mark.HEAD, Mark.HEAD, edge.right))
    return edges
