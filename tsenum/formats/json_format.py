"""Graphs as JSON objects."""

import json
from collections.abc import Iterator
from typing import Any

from tsenum.errors import InputError, unknown
from tsenum.formats.text import build_graph
from tsenum.graphs import Graph, TsDag, parse_edge

_KEYS = ("series", "latent", "tau", "stationary", "limiting", "edges")


def to_json(graph: Graph) -> dict[str, Any]:
    """The JSON object of a graph, as a dict."""
    fields: dict[str, Any] = {"series": list(graph.series), "latent": [], "tau": None, "stationary": False}
    if isinstance(graph, TsDag):
        fields["latent"] = list(graph.latent)
    else:
        fields.update(tau=graph.tau, stationary=graph.stationary)
        if graph.limiting:
            fields["limiting"] = True
    return fields | {"edges": [str(edge) for edge in graph.edges]}


def from_json(value: object) -> Graph:
    """The graph of a JSON object, or of a command's result that holds one under `graph`."""
    if isinstance(value, dict) and isinstance(value.get("graph"), dict):
        value = value["graph"]
    if not isinstance(value, dict) or "series" not in value or "edges" not in value:
        raise InputError("a graph in JSON is an object with the keys 'series' and 'edges'")
    for key in value:
        if key not in _KEYS and key.lower().rstrip("s") in ("latent", "tau", "tau_max", "stationary"):
            raise unknown("key", key, _KEYS)
    for key in ("series", "latent", "edges"):
        texts = value.get(key, [])
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"'{key}' must be a list of strings")
    for key in ("stationary", "limiting"):
        if not isinstance(value.get(key, False), bool):
            raise InputError(f"'{key}' must be true or false")
    return build_graph(
        value["series"],
        value.get("latent", []),
        value.get("tau"),
        [parse_edge(text) for text in value["edges"]],
        value.get("stationary", False),
        value.get("limiting", False),
    )


def parse_json(text: str) -> Iterator[Graph]:
    """The graphs of JSON values that follow one another, each an object or a list of them."""
    decoder = json.JSONDecoder()
    position, line = 0, 1
    while True:
        while position < len(text) and text[position].isspace():
            line += text[position] == "\n"
            position += 1
        if position == len(text):
            return
        try:
            value, end = decoder.raw_decode(text, position)
            yield from map(from_json, value if isinstance(value, list) else [value])
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {line}: {error}") from None
        line += text.count("\n", position, end)
        position = end
