"""PySAT and CP-SAT behind one small protocol."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from tsenum.deadline import Deadline
from tsenum.encoding.formula import Formula, Literal
from tsenum.errors import unknown

#: Entry k is k + 1 if that variable is true, and negative if it is false.
Model = Sequence[int]
Witness = TypeVar("Witness")


class Solver(Protocol):
    """Solves a formula as it stands at each call: add to the formula, and call again.

    A call raises `TimeLimitError` once the deadline has passed, and `KeyboardInterrupt` on Ctrl-C.
    """

    def solve(self, assumptions: Sequence[Literal] = (), prefer: Sequence[Literal] = ()) -> Model | None:
        """A model in which the assumptions hold, or None. `prefer` are literals to try first."""

    def core(self) -> list[Literal]:
        """After a `solve` with no model: some of its assumptions that cannot hold together."""


def minimal_core(
    solver: Solver, core: Iterable[Literal], attempt: Callable[[list[Literal]], Witness | None]
) -> dict[Literal, Witness]:
    """A part of a core from which no literal can be dropped, each with what `attempt` found without it.

    `attempt` solves under the given assumptions, and leaves its core in the solver if there is nothing to find.
    """
    doubted = list(core)
    needed: dict[Literal, Witness] = {}
    while doubted:
        literal = doubted.pop()
        if (without := attempt([*needed, *doubted])) is not None:
            needed[literal] = without
        else:
            smaller = set(solver.core())
            doubted = [other for other in doubted if other in smaller]
    return needed


def solver_for(formula: Formula, engine: str = "sat", deadline: Deadline | None = None) -> Solver:
    """Each solver is imported only when it is asked for; CP-SAT takes most of a second."""
    if engine == "sat":
        from tsenum.solvers.sat import SatSolver

        return SatSolver(formula, deadline)
    if engine == "cp-sat":
        from tsenum.solvers.cp_sat import CpSatSolver

        return CpSatSolver(formula, deadline)
    raise unknown("engine", engine, ["sat", "cp-sat"])
