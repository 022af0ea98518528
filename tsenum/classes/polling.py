"""The exact check takes seconds on hundreds of series, so it too must notice a time limit."""

from collections.abc import Mapping, Sequence

from tsenum.deadline import Deadline
from tsenum.theory.algebra import ONE_GRAPH, Algebra, Mask, Table


class _Polling(Algebra):
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline

    def gather(self, mask: Mask, table: Sequence[Mask] | Mapping[int, Mask]) -> Mask:
        self._deadline.check()
        return super().gather(mask, table)

    def mirror(self, table: Sequence[Mask], steps: int) -> Table:
        self._deadline.check()
        return super().mirror(table, steps)

    def unsure(self, positions: int, mask: Mask) -> Sequence[int]:
        self._deadline.check()
        return super().unsure(positions, mask)


def polling(deadline: Deadline) -> Algebra:
    """The operations on one graph. They raise `TimeLimitError` once the deadline has passed."""
    return ONE_GRAPH if deadline.seconds is None else _Polling(deadline)
