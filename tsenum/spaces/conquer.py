"""The compiled engine: run through a cube's completions, thousands at a time, with the exact check."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tsenum.deadline import Deadline
from tsenum.spaces import kernel
from tsenum.spaces.cubes import Cube, Plan
from tsenum.spaces.job import Job
from tsenum.spaces.machine import Machine
from tsenum.spaces.pruning import pruned
from tsenum.spaces.rows import Rows, to_rows, words_for
from tsenum.theory.algebra import first_bits

# One round of the search takes so many nodes and decides so many atoms of each. That bounds its memory, and
# the time until it notices Ctrl-C.
_NODES_A_ROUND = 1024
_ATOMS_A_ROUND = 4


class KernelEngine:
    """A depth-first search over batches of nodes. It prunes until few atoms are open, then tries them all."""

    def __init__(self, job: Job, plan: Plan) -> None:
        self._job, self._plan = job, plan
        self._words = words_for(len(job.layout.atoms))
        self._node_words = self._words * (3 if job.classes else 2)
        # Pruning a node costs as much as checking a few graphs. It pays sooner where most completions fail.
        self._leaf = 6 if job.layout.stationary and not job.knowledge.is_narrowed and not job.classes else 3
        self._prune = Machine(partial(pruned, job), self._node_words, self._node_words)
        self._check = Machine(lambda code, ops: job.accepts(code, ops) & 1, self._words)
        self._no_room = np.empty((0, self._words), np.uint64)

    def count(self, cube: Cube, deadline: Deadline) -> int:
        return sum(self._check.sift(nodes, self._leaf, self._no_room) for nodes in self._search(cube, deadline))

    def codes(self, cube: Cube, deadline: Deadline) -> Iterator[Rows]:
        needed = to_rows(self._job.slots_within(cube.present) if self._job.classes else (), self._words)
        for nodes in self._search(cube, deadline):
            found = np.empty(((len(nodes) << self._leaf) + 1, self._words), np.uint64)
            found = found[: self._check.sift(nodes, self._leaf, found)]
            for slot in needed:
                found = found[(found & slot).any(axis=1)]
            if len(found):
                yield found

    def _search(self, cube: Cube, deadline: Deadline) -> Iterator[Rows]:
        pending = [self._root(cube)]
        while pending:
            deadline.check()
            nodes = self._prune(pending.pop())
            yield nodes
            for start in reversed(range(0, len(nodes), _NODES_A_ROUND)):
                parents = nodes[start : start + _NODES_A_ROUND]
                children = np.empty((len(parents) << _ATOMS_A_ROUND, self._node_words), np.uint64)
                if count := kernel.branch(parents, self._words, self._leaf, _ATOMS_A_ROUND, children):
                    pending.append(children[:count])

    def _root(self, cube: Cube) -> Rows:
        width, present = 64 * self._words, cube.present
        chosen, needed = (0, present) if self._job.classes else (present, 0)
        chosen |= self._plan.always
        excluded = cube.decided & ~present | self._plan.never
        undecided = first_bits(len(self._job.layout.atoms)) & ~chosen & ~excluded
        roots = [] if chosen & excluded else [chosen | undecided << width | needed << 2 * width]
        return to_rows(roots, self._node_words)
