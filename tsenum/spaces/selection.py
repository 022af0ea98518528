"""The graphs of a space that meet a further condition, which is compiled together with the exact check."""

from collections.abc import Iterator

from tsenum.deadline import Deadline
from tsenum.graphs import WindowGraph
from tsenum.spaces.job import Condition, Job, checked_layout
from tsenum.spaces.listing import batches
from tsenum.spaces.manifest import Settings
from tsenum.spaces.running import Run
from tsenum.theory.knowledge import Knowledge


def matching(
    n: int,
    tau: int,
    knowledge: Knowledge,
    condition: Condition,
    *,
    unlabelled: bool = False,
    deadline: Deadline | None = None,
) -> Iterator[WindowGraph]:
    """With `unlabelled`, the condition must not depend on the names of the series that the knowledge leaves unnamed."""
    job = Job(checked_layout(n, tau, knowledge), knowledge, unlabelled=unlabelled, condition=condition)
    return (graph for batch in batches(job, (deadline or Deadline()).branch()) for graph in batch)


def count_matching(
    n: int,
    tau: int,
    knowledge: Knowledge,
    condition: Condition,
    *,
    unlabelled: bool = False,
    deadline: Deadline | None = None,
) -> int:
    job = Job(checked_layout(n, tau, knowledge), knowledge, unlabelled=unlabelled, condition=condition)
    result = Run(Settings(job, keeps_graphs=False), deadline or Deadline()).tally()
    if result.count is None and deadline:
        deadline.expire()
        deadline.check()
    return result.graphs
