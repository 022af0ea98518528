"""tigramite's three-letter link strings, in which `+->` is `-->` and `<->` on one pair."""

from collections.abc import Iterable

from tsenum.errors import InputError
from tsenum.graphs import Edge, Mark, Vertex

_LEFT = {"-": [Mark.TAIL], "<": [Mark.HEAD], "o": [Mark.CIRCLE], "x": [Mark.CONFLICT], "+": [Mark.TAIL, Mark.HEAD]}
_MIRROR = str.maketrans("<>", "><")


def mirrored(link: str) -> str:
    """The same link, seen from its other end."""
    return link[::-1].translate(_MIRROR)


def link_edges(left: Vertex, link: str, right: Vertex) -> list[Edge]:
    """The edges that a link string puts between two vertices."""
    is_known = len(link) == 3 and link[1] == "-" and link[0] in _LEFT and mirrored(link)[0] in _LEFT
    if not is_known or ("+" in link and link not in ("+->", "<-+")):
        raise InputError(f"{left} {link[:20]} {right}: unknown link type; expected one such as -->, <->, o-> or o-o")
    return [Edge(left, here, there, right) for here in _LEFT[link[0]] for there in _LEFT[mirrored(link)[0]]]


def links_by_pair(edges: Iterable[Edge]) -> dict[tuple[Vertex, Vertex], str]:
    """The link string of each adjacent pair. Two edges on one pair must list its vertices in the same order."""
    links: dict[tuple[Vertex, Vertex], str] = {}
    for edge in edges:
        first = links.setdefault((edge.left, edge.right), edge.arrow)
        if first != edge.arrow:
            links[edge.left, edge.right] = "+->" if "-->" in (first, edge.arrow) else "<-+"
    return links


def require_repeating(kind: str, format: str) -> None:
    """Refuse a full window graph, for a format in which each link repeats."""
    if kind == "window":
        raise InputError(
            f"the format '{format}' repeats each edge through the window, and this graph is not marked stationary; "
            "use 'tigramite-4d', or `stationarify` it first"
        )
