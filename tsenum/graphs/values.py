"""The two kinds of graph: an infinite ts-DAG, and a graph on the window t-tau .. t."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from numbers import Integral

from tsenum.errors import InputError, unknown
from tsenum.graphs.edges import Edge, Mark, Vertex, parse_edge, parse_vertex, spell_name

MAX_SERIES = 2000
MAX_LAG = 10_000
MAX_WINDOW_VERTICES = 5000


class EdgeError(InputError):
    """One edge is at fault. A reader uses `position`, its place among the edges given, to name the line."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


def default_names(n: int) -> tuple[str, ...]:
    return tuple(f"X{number}" for number in range(1, n + 1))


def check_window(n: int, tau: int) -> None:
    """Refuse a window that is meaningless or past the limit."""
    if isinstance(tau, bool) or not isinstance(tau, Integral) or tau < 0:
        raise InputError(f"tau must be a whole number, 0 or more, not {tau!r}")
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 1:
        raise InputError(f"the number of series must be a whole number, 1 or more, not {n!r}")
    if n * (tau + 1) > MAX_WINDOW_VERTICES:
        raise InputError(
            f"{n} series at tau {tau} make {n * (tau + 1):,} vertices; the limit is {MAX_WINDOW_VERTICES:,}"
        )


@dataclass(frozen=True, init=False, repr=False)
class TsDag:
    """A ts-DAG (Def. 2.4) with its observed and latent series.

    Each link repeats through all time, so it is kept once, ending at t. `<->` is short for a latent parent
    of its two ends alone.

    >>> print(TsDag(["Rain"], ["Enso[t-2] --> Rain[t-1]"], latent=["Enso"]))
    series: Rain; latent: Enso; Enso[t-1] --> Rain[t]
    """

    series: tuple[str, ...]
    edges: tuple[Edge, ...]
    latent: tuple[str, ...]

    def __init__(self, series: Iterable[str], edges: Iterable[Edge | str] = (), latent: Iterable[str] = ()) -> None:
        observed, hidden = _names(series), _names(latent)
        places = _places(observed, hidden)
        links: dict[Edge, int] = {}
        for position, given in enumerate(edges):
            link = _oriented(given, places, position)
            if link.arrow not in ("-->", "<--", "<->"):
                raise EdgeError(
                    f"{link}: a ts-DAG has only --> and <-> links; a window graph needs a line such as 'tau: 1'",
                    position,
                )
            if link.right_mark is Mark.TAIL and link.left.lag > link.right.lag:
                raise EdgeError(f"{link.flipped()} points back in time", position)
            if link.left.lag - link.right.lag > MAX_LAG:
                raise EdgeError(f"{link}: the longest lag allowed is {MAX_LAG:,}", position)
            links[link.shifted(-link.right.lag)] = position
        _refuse_cycle(links)
        vars(self).update(series=observed, latent=hidden, edges=_in_order(links, places))

    @property
    def all_series(self) -> tuple[str, ...]:
        """The observed series, then the latent ones."""
        return self.series + self.latent

    @property
    def order(self) -> int:
        """The longest lag of any link."""
        return max((edge.left.lag for edge in self.edges), default=0)

    def vertex(self, given: Vertex | str) -> Vertex:
        """The vertex of that spelling, or an error that says why there is none."""
        return _known(parse_vertex(given), self.all_series)

    def lines(self) -> list[str]:
        """The statements of its graph text."""
        latent = [_name_line("latent", self.latent)] if self.latent else []
        return [_name_line("series", self.series), *latent, *map(str, self.edges)]

    def __str__(self) -> str:
        return "; ".join(self.lines())

    def __repr__(self) -> str:
        return f"<TsDag {self}>"


@dataclass(frozen=True, init=False, repr=False)
class WindowGraph:
    """A directed partial mixed graph on the window t-tau .. t: a DMAG, a DPAG, or a candidate for either.

    A `stationary` graph lists each edge once, ending at t, and the edge repeats through the window. A
    `limiting` graph (Def. 5.10) lists each edge where it stands.

    >>> print(WindowGraph(["A", "B"], 1, ["B[t] <-o A[t-1]"]))
    series: A B; tau: 1; A[t-1] o-> B[t]
    """

    series: tuple[str, ...]
    tau: int
    edges: tuple[Edge, ...]
    stationary: bool
    limiting: bool

    def __init__(
        self,
        series: Iterable[str],
        tau: int,
        edges: Iterable[Edge | str] = (),
        *,
        stationary: bool = False,
        limiting: bool = False,
    ) -> None:
        names = _names(series)
        places = _places(names)
        check_window(len(names), tau)
        by_pair: dict[tuple[Vertex, Vertex], Edge] = {}
        for position, given in enumerate(edges):
            edge = _oriented(given, places, position)
            if edge.left.lag > tau or edge.right.lag < 0:
                raise EdgeError(_outside(edge.left if edge.left.lag > tau else edge.right, tau), position)
            if stationary:
                edge = edge.shifted(-edge.right.lag)
            first = by_pair.setdefault((edge.left, edge.right), edge)
            if first != edge:
                raise EdgeError(f"two edges on one pair: {first} and {edge}", position)
        ordered = _in_order(by_pair.values(), places)
        vars(self).update(series=names, tau=int(tau), edges=ordered, stationary=stationary, limiting=limiting)

    @classmethod
    def from_canonical(
        cls, series: tuple[str, ...], tau: int, edges: tuple[Edge, ...], stationary: bool = False
    ) -> "WindowGraph":
        """Skip validation, for edges that tsenum itself has put in canonical spelling and order."""
        graph = object.__new__(cls)
        vars(graph).update(series=series, tau=tau, edges=edges, stationary=stationary, limiting=False)
        return graph

    @property
    def vertices(self) -> tuple[Vertex, ...]:
        """Every vertex, the oldest step first."""
        return tuple(Vertex(name, lag) for lag in range(self.tau, -1, -1) for name in self.series)

    @cached_property
    def all_edges(self) -> tuple[Edge, ...]:
        """Every edge where it stands: `edges`, with their repeats if the graph is stationary."""
        if not self.stationary:
            return self.edges
        repeats = (edge.shifted(steps) for edge in self.edges for steps in range(self.tau - edge.left.lag + 1))
        return _in_order(repeats, _places(self.series))

    @cached_property
    def is_mixed(self) -> bool:
        """Whether every mark is a head or a tail."""
        return not any(edge.left_mark in "ox" or edge.right_mark in "ox" for edge in self.edges)

    def vertex(self, given: Vertex | str) -> Vertex:
        """The vertex of that spelling, or an error that says why there is none."""
        vertex = _known(parse_vertex(given), self.series)
        if not 0 <= vertex.lag <= self.tau:
            raise InputError(_outside(vertex, self.tau))
        return vertex

    def edge(self, left: Vertex | str, right: Vertex | str) -> Edge | None:
        """The edge between two vertices, written from `left` to `right`; None if they are not adjacent."""
        return self._by_ends.get((self.vertex(left), self.vertex(right)))

    @cached_property
    def _by_ends(self) -> dict[tuple[Vertex, Vertex], Edge]:
        return {(way.left, way.right): way for edge in self.all_edges for way in (edge, edge.flipped())}

    def lines(self) -> list[str]:
        """The statements of its graph text."""
        flags = ["stationary: yes"] * self.stationary + ["limiting: yes"] * self.limiting
        return [_name_line("series", self.series), f"tau: {self.tau}", *flags, *map(str, self.edges)]

    def __str__(self) -> str:
        return "; ".join(self.lines())

    def __repr__(self) -> str:
        return f"<WindowGraph {self}>"


Graph = TsDag | WindowGraph


def _names(given: Iterable[str]) -> tuple[str, ...]:
    if isinstance(given, str):
        raise InputError(f"give the series as a list of names, not as the one string {given!r}")
    names = tuple(given)
    for name in names:
        if not isinstance(name, str) or not name.strip() or name.splitlines() != [name] or "\0" in name:
            raise InputError(f"a series name must be text on one line, not {name!r}")
    return tuple(unicodedata.normalize("NFC", name) for name in names)


def _places(observed: tuple[str, ...], latent: tuple[str, ...] = ()) -> dict[str, int]:
    if not observed:
        raise InputError("a graph needs at least one observed series")
    if len(observed + latent) > MAX_SERIES:
        raise InputError(f"{len(observed + latent):,} series; the limit is {MAX_SERIES:,}")
    places: dict[str, int] = {}
    for place, name in enumerate(observed + latent):
        if places.setdefault(name, place) != place:
            raise InputError(f"the series '{name}' is declared twice")
    return places


def _known(vertex: Vertex, names: tuple[str, ...]) -> Vertex:
    if vertex.series not in names:
        raise unknown("series", vertex.series, names)
    return vertex


def _outside(vertex: Vertex, tau: int) -> str:
    return f"{vertex} is outside the window {f't-{tau} .. t' if tau else 't'} (tau: {tau})"


def _oriented(given: Edge | str, places: Mapping[str, int], position: int) -> Edge:
    """The edge with its earlier vertex first; within one step, the series that was declared first."""
    edge = parse_edge(given) if isinstance(given, str) else given
    left, left_mark, right_mark, right = edge
    for name in (left.series, right.series):
        if name not in places:
            raise EdgeError(str(unknown("series", name, places)), position)
    if left == right:
        raise EdgeError(f"{edge} joins a vertex to itself", position)
    if Mark.TAIL in (left_mark, right_mark) and Mark.HEAD not in (left_mark, right_mark):
        raise EdgeError(f"{edge}: a tail with no head means selection bias, which the theory leaves out", position)
    return edge.flipped() if (right.lag, places[left.series]) > (left.lag, places[right.series]) else edge


def _in_order(edges: Iterable[Edge], places: Mapping[str, int]) -> tuple[Edge, ...]:
    def position(edge: Edge) -> tuple[int, int, int, int, str]:
        left, left_mark, _, right = edge
        return -left.lag, places[left.series], -right.lag, places[right.series], left_mark + edge.right_mark

    return tuple(sorted(edges, key=position))


def _refuse_cycle(links: Mapping[Edge, int]) -> None:
    causes: dict[str, dict[str, int]] = {}
    for link, position in links.items():
        if link.left.lag == 0 and link.arrow != "<->":
            cause, _, _, effect = link if link.arrow == "-->" else link.flipped()
            causes.setdefault(effect.series, {})[cause.series] = position
    try:
        TopologicalSorter(causes).prepare()
    except CycleError as error:
        cycle = error.args[1]
        spelled = " --> ".join(str(Vertex(name, 0)) for name in cycle)
        raise EdgeError(f"a ts-DAG cannot have the cycle {spelled}", causes[cycle[1]][cycle[0]]) from None


def _name_line(key: str, names: tuple[str, ...]) -> str:
    return f"{key}: {' '.join(map(spell_name, names))}"
