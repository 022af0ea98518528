"""The work on one cube: its graphs or classes, labelled or not, from whichever engine."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from tsenum.deadline import Deadline
from tsenum.errors import DisagreementError
from tsenum.spaces import size
from tsenum.spaces.cubes import Cube, Plan
from tsenum.spaces.job import Job, spell_code
from tsenum.spaces.records import Records, ancestries
from tsenum.spaces.rows import Rows
from tsenum.spaces.solving import Models, SolverEngine
from tsenum.spaces.symmetry import Symmetry


class Engine(Protocol):
    """Counts or lists what lies in a cube itself, without the cube's relabellings."""

    def count(self, cube: Cube, deadline: Deadline) -> int: ...

    def codes(self, cube: Cube, deadline: Deadline) -> Iterator[Rows]: ...


class LocalEngine:
    """The job's engine, reduced to classes and to one of each orbit where the job asks for that."""

    def __init__(self, job: Job, plan: Plan) -> None:
        self._job, self._symmetry = job, Symmetry(job.layout.n, plan.movable, job.layout.atoms)
        self._is_compiled = size.uses_kernel(job)
        self._graphs: Engine = SolverEngine(job)
        if self._is_compiled:
            from tsenum.spaces.conquer import KernelEngine

            self._graphs = KernelEngine(job, plan)
        if job.classes:
            from tsenum.spaces.grouping import Grouping

            self._grouping = Grouping(job, compiled=self._is_compiled)

    def count(self, cube: Cube, deadline: Deadline) -> int:
        if self._stabilizer(cube):
            return sum(map(len, self.codes(cube, deadline)))
        if self._job.classes:
            total = sum(map(self._grouping.count, self._whole_classes(cube, deadline)))
        else:
            total = self._graphs.count(cube, deadline)
        if not total:
            self._confirm_empty(cube, deadline)
        return total

    def codes(self, cube: Cube, deadline: Deadline) -> Iterator[Rows]:
        stabilizer, is_empty = self._stabilizer(cube), True
        for codes in (self._whole_classes if self._job.classes else self._graphs.codes)(cube, deadline):
            is_empty = False
            if self._job.classes:
                yield self._grouping.records(codes, self._symmetry.least(codes, stabilizer) if stabilizer else None)
            else:
                yield self._symmetry.only_least(codes, stabilizer)
        if is_empty:
            self._confirm_empty(cube, deadline)

    def _stabilizer(self, cube: Cube) -> list[int]:
        """The relabellings that are left to rule out. The kernel sees to those of graphs itself."""
        is_left = self._job.unlabelled and (self._job.classes or not self._is_compiled)
        return self._symmetry.orbit(cube.present).stabilizer if is_left else []

    def _whole_classes(self, cube: Cube, deadline: Deadline) -> Iterator[Rows]:
        for part in self._grouping.parts(cube):
            if batches := list(self._graphs.codes(part, deadline)):
                yield np.concatenate(batches)

    def _confirm_empty(self, cube: Cube, deadline: Deadline) -> None:
        """The solver found a model in every cube. Unless only a filter rejects it, the kernel must find one."""
        job = self._job
        if not self._is_compiled or job.condition or job.knowledge.is_narrowed or size.is_lazy(job):
            return
        code = next(Models(job, deadline).codes(cube), 0)
        raise DisagreementError(f"the solver proposed {spell_code(job.layout, code)}, which the kernel did not find")


class Worker:
    """Everything that a cube stands for: in a labelled run, its relabellings too."""

    def __init__(self, job: Job, plan: Plan, engine: Engine | None = None) -> None:
        self.job, self.plan = job, plan
        self.records = Records(job.layout, ancestries(job.layout) if job.classes else None, size.uses_kernel(job))
        self._engine = engine or LocalEngine(job, plan)
        self._symmetry = Symmetry(job.layout.n, plan.movable, *self.records.sections, compiled=self.records.compiled)

    def count(self, index: int, deadline: Deadline) -> int:
        return self._engine.count(self.plan.cube(index), deadline) * len(self._labellings(index))

    def rows(self, index: int, deadline: Deadline) -> Iterable[Rows]:
        labellings = self._labellings(index)
        for rows in self._engine.codes(self.plan.cube(index), deadline):
            for permutation in labellings if len(rows) else ():
                deadline.check()
                yield self._symmetry.relabelled(rows, permutation)

    def effort(self, index: int) -> float:
        """A guess at a cube's share of the time. Each directed link leaves fewer choices; each adjacency, more."""
        present = self.plan.cubes[index]
        return 1.7 ** len(self.job.slots_within(present)) if self.job.classes else 0.6 ** present.bit_count()

    def _labellings(self, index: int) -> list[int]:
        return [0] if self.job.unlabelled else self._symmetry.orbit(self.plan.cubes[index]).labellings
