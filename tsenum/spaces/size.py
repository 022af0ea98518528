"""How large a space roughly is: enough to choose a method, and to refuse a run that would never end."""

import math
import random
from contextlib import suppress
from functools import lru_cache

from tsenum.deadline import Deadline
from tsenum.encoding.atoms import Layout
from tsenum.encoding.space import SpaceEncoding
from tsenum.errors import InputError, TimeLimitError
from tsenum.solvers import solver_for
from tsenum.spaces.job import Job
from tsenum.spaces.symmetry import MAX_PERMUTED
from tsenum.theory.knowledge import Knowledge, Space

#: Up to this many graphs, a solver is done before numba has loaded.
FEW_GRAPHS = 3000
#: Beyond this many vertices, the solver gets the rules about inducing paths only as it needs them.
_EAGER_VERTICES = 12
_KERNEL_VERTICES = 26
KERNEL_LIMIT = f"the compiled check takes up to {_KERNEL_VERTICES} vertices and 64 pairs with a choice of edge"
_LONGEST_RUN_SECONDS = 1200
_SECONDS_A_GRAPH = {"count": 8e-9, "classes": 4e-7, "store": 1e-8, "print": 3e-7, "sat": 4e-4, "cp-sat": 1e-2}
MOST_PLAIN_CHECKS = _LONGEST_RUN_SECONDS / _SECONDS_A_GRAPH["sat"]

# The number of graphs is close to this power of the number of patterns, wherever both are known.
_EXPONENTS = {
    Space.DMAG: 0.92,
    Space.TIME_ORDERED: 0.95,
    Space.REPEATING_ORIENTATIONS: 0.96,
    Space.REPEATING_ANCESTRY: 0.84,
    Space.PAST_REPEATING: 0.85,
    Space.NECESSARY: 0.92,
    Space.TS_DMAG: 0.88,
}


def is_lazy(job: Job) -> bool:
    return job.layout.size > _EAGER_VERTICES


def encoding_for(job: Job) -> SpaceEncoding:
    return SpaceEncoding(job.layout, job.knowledge, lazy=is_lazy(job))


def fits_kernel(job: Job) -> bool:
    return job.layout.size <= _KERNEL_VERTICES and len(job.slots) <= 64


def uses_kernel(job: Job) -> bool:
    return job.engine == "auto" and fits_kernel(job) and not is_tiny(job)


def is_tiny(job: Job) -> bool:
    return digits(job) <= math.log10(FEW_GRAPHS)


def is_huge(job: Job) -> bool:
    """Whether it might take minutes even to count."""
    return _log_seconds(job, "count", digits(job)) > 2


def digits(job: Job) -> float:
    """Roughly the decimal logarithm of the number of labelled graphs. The same job always gives the same."""
    space, n, steps = job.knowledge.space, job.layout.n, job.layout.tau + 1
    patterns = 0.0
    for (u, v), atoms in job.slots.items():
        copies = steps - u // n
        if space in (Space.DMAG, Space.TIME_ORDERED) or (v < n and space.within(Space.NECESSARY)):
            patterns += math.log10(1 + atoms.bit_count())
        elif v < n:
            with_edge = copies if space is Space.PAST_REPEATING else 2**copies - 1
            patterns += math.log10(1 + atoms.bit_count() * with_edge)
    return patterns * _EXPONENTS[space if job.layout.tau else Space.DMAG]


@lru_cache(maxsize=8)
def _probed_digits(layout: Layout, knowledge: Knowledge) -> float | None:
    """Knuth's estimate: walk down the tree of choices at random, and double wherever both ways are open."""
    rng, probes = random.Random(0), list[int]()
    encoding = SpaceEncoding(layout, knowledge, lazy=True)
    with suppress(TimeLimitError):
        solver = solver_for(encoding.formula, deadline=Deadline(1))
        while len(probes) < 30:
            if (model := solver.solve()) is None:
                return 0.0
            taken, forks = list[int](), 0
            for position in reversed(range(len(layout.atoms))):
                if other := solver.solve([*taken, -model[position]]):
                    forks += 1
                    model = rng.choice([model, other])
                taken.append(model[position])
            probes.append(2**forks)
    return math.log10(sum(probes)) - math.log10(len(probes)) if probes else None


def refusal(job: Job, task: str, *, parts: int = 1) -> InputError | None:
    """The error for a job that one core would not finish in twenty minutes. `task` is count, store or print."""
    size = digits(job)
    if _log_seconds(job, task, size) - math.log10(parts) > math.log10(_LONGEST_RUN_SECONDS):
        probed = _probed_digits(job.layout, job.knowledge) if job.knowledge.is_narrowed else None
        size = size if probed is None else min(size, probed)
    log_seconds = _log_seconds(job, task, size) - math.log10(parts)
    if log_seconds <= math.log10(_LONGEST_RUN_SECONDS):
        return None
    first = "`count --estimate` measures its size" if task == "count" else "--limit K lists the first K"
    return InputError(
        f"this space is too large to finish: roughly 10^{size:.0f} graphs, or {_duration(log_seconds)} of one core. "
        f"{first}; `sample` draws random graphs; --require, --forbid and --max-degree narrow it; "
        "--time-limit SECONDS or --force starts anyway"
    )


def _log_seconds(job: Job, task: str, size: float) -> float:
    if not uses_kernel(job):
        return size + math.log10(_SECONDS_A_GRAPH["cp-sat" if job.engine == "cp-sat" else "sat"])
    orbit = math.factorial(min(len(job.free_series), MAX_PERMUTED - 2))
    seconds = _SECONDS_A_GRAPH["classes" if job.classes else "count"] / orbit
    if task != "count":
        seconds += _SECONDS_A_GRAPH[task] / (orbit if job.unlabelled else 1)
    return size + math.log10(seconds)


def _duration(log_seconds: float) -> str:
    hours = log_seconds - math.log10(3600)
    if hours < 3:
        return f"{max(1, round(10**hours))} h" if hours > 0 else f"{round(10**hours * 6)}0 minutes"
    return f"10^{hours:.0f} hours"
