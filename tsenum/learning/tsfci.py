"""tsFCI (Entner and Hoyer 2010) on the whole window: step 1 of Algorithm 1.

No set holds a vertex later than both ends of its pair (Lemma 2.9). An older repeat of a pair has less of the
past to condition on, so it can stay adjacent when a later one is not: adjacencies are only past-repeating.
Every round reads the graph as it stood before the round, so the order of the series does not matter.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tsenum.graphs import Edge, Mark, Vertex, WindowGraph
from tsenum.learning.orientation import Orientation
from tsenum.learning.skeleton import Search, Skeleton
from tsenum.theory.algebra import ONE_GRAPH, Mask, members
from tsenum.theory.masks import numbering

_MARKS = {True: Mark.HEAD, False: Mark.TAIL, None: Mark.CIRCLE}


class Pag(NamedTuple):
    """What tsFCI found. Of the `ambiguous` unshielded triples, the tests do not say whether they are colliders.

    `contradicted` tests of a triple went against clearer ones, and were set aside.
    """

    graph: WindowGraph
    ambiguous: tuple[tuple[Vertex, Vertex, Vertex], ...]
    contradicted: int


def oriented(skeleton: Skeleton, series: tuple[str, ...], *, stationary: bool) -> Pag:
    """The DPAG of a finished skeleton, or of its edges that end at t."""
    adjacent = skeleton.stationarified() if stationary else skeleton.adjacent
    marks, vertex, n = Orientation(skeleton, adjacent), numbering(series).vertex, skeleton.n
    marks.follow_discriminating_paths()
    edges = [
        Edge(vertex(u), _MARKS[marks.is_head(u, v)], _MARKS[marks.is_head(v, u)], vertex(v))
        for u, v in skeleton.edges()
        if v < n or not stationary
    ]
    ambiguous = [
        (vertex(a + shift), vertex(b + shift), vertex(c + shift))
        for a, b, c in marks.ambiguous
        for shift in range(0, skeleton.size - max(a, b), n)
        if not shift or not (stationary or adjacent[a + shift] >> c + shift & 1)
    ]
    graph = WindowGraph(series, skeleton.size // n - 1, edges, stationary=stationary)
    return Pag(graph, tuple(ambiguous), marks.contradicted)


def find_adjacencies(skeleton: Skeleton, max_conditions: int | None = None) -> bool:
    """Remove every edge whose ends some set of the window separates. False if `max_conditions` left sets untried."""
    most = skeleton.size if max_conditions is None else max_conditions
    return all([_try_neighbours(skeleton, most), _try_possible_d_sep(skeleton, most)])


def _try_neighbours(skeleton: Skeleton, most: int) -> bool:
    """The PC phase: ever larger sets of the possible parents of either end."""
    for size in range(most + 2):
        pools = [row & skeleton.up_to(v) for v, row in enumerate(skeleton.adjacent)]
        sides = ((u, v, end) for u, v in skeleton.edges() for end in (v, u)[: size + 1])
        searches = [Search((u, v), pools[end] & ~(1 << u | 1 << v)) for u, v, end in sides]
        if all(search.optional.bit_count() < size for search in searches):
            return True
        if size <= most:
            skeleton.remove(skeleton.best_separators(searches, size))
    return False


def _try_possible_d_sep(skeleton: Skeleton, most: int) -> bool:
    """The pairs that only a set with a vertex adjacent to neither separates. Each one found may reveal more."""
    done: set[tuple[Search, int]] = set()
    while True:
        searches = list(_PossibleDSep(skeleton).searches())
        for size in range(max((search.optional.bit_count() + 1 for search in searches), default=0)):
            due = [s for s in searches if (s, size) not in done and s.fixed.bit_count() + size <= most]
            done.update((search, size) for search in due)
            if found := skeleton.best_separators(due, size):
                skeleton.remove({pair: skeleton.minimal(pair, separator) for pair, separator in found.items()})
                break
        else:
            return all((search.optional | search.fixed).bit_count() <= most for search in searches)


class _PossibleDSep:
    """FCI tries all subsets of Possible-D-Sep on every edge. Ancestry narrows both the edges and the sets.

    Among the ancestors of two non-adjacent vertices x and y, the district of y and its parents separate them,
    and so does any larger set of those ancestors. If the PC phase missed the pair, neither district is a single
    vertex: there are x <-> u ~> y and y <-> v ~> x, and u, v are not adjacent, or else an inducing path or an
    almost directed cycle would arise. Take a missed pair with the fewest ancestors: then u, v is not missed.
    So while any pair is missed, one of them shows this pattern in the current graph.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton, adjacent = skeleton, skeleton.adjacent
        orientation = Orientation(skeleton, adjacent)
        children = orientation.marked(False)
        parents, not_parents = ONE_GRAPH.transpose(children), ONE_GRAPH.transpose(orientation.marked(True))
        self.ancestors = ONE_GRAPH.closure(parents)
        descendants = ONE_GRAPH.transpose(self.ancestors)
        self.possible_parents = [row & ~not_parents[v] & ~descendants[v] for v, row in enumerate(adjacent)]
        self.possible_siblings = [row & ~self.ancestors[v] & ~descendants[v] for v, row in enumerate(adjacent)]
        reach = ONE_GRAPH.closure(self.possible_parents)
        self.possible_ancestors = [row & ~not_parents[v] & ~descendants[v] for v, row in enumerate(reach)]

    def searches(self) -> Iterator[Search]:
        for x, y in self.skeleton.edges():
            if self.possible_siblings[x] >> y & 1 and self._shows_pattern(x, y):
                known = self.ancestors[x] | self.ancestors[y]
                sides = [Search((x, y), region & ~known, region & known) for region in self._regions(x, y)]
                fewest = min(side.optional.bit_count() for side in sides)
                yield from (side for side in sides if side.optional.bit_count() == fewest)

    def _shows_pattern(self, x: int, y: int) -> bool:
        us = self.possible_siblings[x] & self.possible_ancestors[y]
        vs = self.possible_siblings[y] & self.possible_ancestors[x]
        return any(vs & ~self.skeleton.adjacent[u] & ~(1 << u) for u in members(us))

    def _regions(self, x: int, y: int) -> Iterator[Mask]:
        """For each end, what may be in its district or a parent of that."""
        inside = (self.possible_ancestors[x] | self.possible_ancestors[y]) & ~(1 << x | 1 << y)
        for end in (x, y):
            district = ONE_GRAPH.head_start(1 << end, self.possible_siblings, inside | 1 << end).passed
            yield (district | ONE_GRAPH.gather(district, self.possible_parents)) & inside
