"""Graphs of networkx."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import networkx

from tsenum.errors import InputError
from tsenum.formats.hints import KINDS, Hints, Latent, Names
from tsenum.formats.link_strings import link_edges
from tsenum.formats.nodes import from_nodes, parse_label, window_nodes
from tsenum.formats.sketch import Sketch, forward, placed_edges, sketch_of
from tsenum.graphs import Graph, Vertex, WindowGraph


def to_networkx(graph: Graph) -> Any:
    """A `MultiDiGraph` with a `Vertex` for each node. Each edge has its marks as its key, and as `arrow`.

    >>> list(to_networkx(WindowGraph(["A"], 1, ["A[t-1] o-> A[t]"])).edges)
    [(Vertex(series='A', lag=1), Vertex(series='A', lag=0), 'o->')]
    """
    sketch = sketch_of(graph)
    result = networkx.MultiDiGraph(kind=sketch.kind, limiting=isinstance(graph, WindowGraph) and graph.limiting)
    for node in window_nodes(sketch.series, sketch.tau):
        result.add_node(node, latent=node.series in sketch.latent)
    for edge in map(forward, placed_edges(graph)):
        result.add_edge(edge.left, edge.right, edge.arrow, arrow=edge.arrow)
    return result


def from_networkx(graph: Any, *, names: Names = None, latent: Latent = None, kind: str | None = None) -> Graph:
    """The graph of a networkx graph whose nodes are vertices, or whose nodes are series and whose edges have a `lag`.

    >>> print(from_networkx(networkx.DiGraph([("A", "B", {"lag": 2})])))
    series: A B; A[t-2] --> B[t]
    """
    return networkx_graph(graph, Hints.of(None, names, latent, kind))


def networkx_graph(graph: Any, hints: Hints) -> Graph:
    if not isinstance(graph, networkx.Graph):
        raise InputError(f"expected a networkx graph, not {type(graph).__name__}")
    vertex = dict(zip(graph, _vertices(list(graph)), strict=True))
    latent = {vertex[node] for node, is_latent in graph.nodes(data="latent") if is_latent}
    has_lags = any("lag" in data for _, _, data in graph.edges(data=True)) and not any(v.lag for v in vertex.values())
    edges = []
    for u, v, data in graph.edges(data=True):
        lag = data.get("lag") if has_lags else 0
        if not isinstance(lag, Integral):
            raise InputError(f"the edge from {u} to {v} needs a whole number as its 'lag', not {lag!r}")
        arrow = str(data.get("arrow", "-->")) if graph.is_directed() else "---"
        edges += link_edges(vertex[u].shifted(int(lag)), arrow, vertex[v])
    if has_lags:
        tau = max(edge.left.lag for edge in edges) if hints.tau_max is None else hints.tau_max
        series = [node.series for node in vertex.values()]
        return Sketch(series, tau, edges, "ts-dag", [node.series for node in latent]).graph(hints)
    if not hints.kind and graph.graph.get("kind") in KINDS:
        hints = replace(hints, kind=graph.graph["kind"])
    result = from_nodes(list(vertex.values()), edges, hints, latent)
    if graph.graph.get("limiting") and isinstance(result, WindowGraph):
        return WindowGraph(result.series, result.tau, result.edges, stationary=result.stationary, limiting=True)
    return result


def _vertices(nodes: Sequence[Hashable]) -> list[Vertex]:
    """A node is a label, an index, or a pair of either and a lag. tigramite's lags are negative."""
    vertices = []
    for node in nodes:
        match node:
            case (name, Integral() as lag):
                vertices.append(Vertex(_name(name), int(lag)))
            case str():
                vertices.append(parse_label(node))
            case _:
                vertices.append(Vertex(_name(node), 0))
    if all(isinstance(node, tuple) for node in nodes) and all(vertex.lag <= 0 for vertex in vertices):
        return [Vertex(name, -lag) for name, lag in vertices]
    return vertices


def _name(value: object) -> str:
    return f"X{int(value) + 1}" if isinstance(value, Integral) else str(value)
