"""Exact causal graphs of time series with hidden confounders.

Each command has a function of its name here. They load on first use, so that importing tsenum is quick and
nothing waits for a compiler or solver that it does not need.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tsenum.errors import DisagreementError, InputError, TimeLimitError
from tsenum.graphs import Edge, Graph, Mark, TsDag, Vertex, WindowGraph

if TYPE_CHECKING:
    from tsenum.api import *  # noqa: F403

