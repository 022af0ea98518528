"""The same cubes on a Dask cluster. Dask runs a cube again if its worker dies."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from tsenum.deadline import Deadline
from tsenum.errors import InputError
from tsenum.spaces.cubes import Cube, Plan
from tsenum.spaces.job import Job
from tsenum.spaces.rows import Rows
from tsenum.spaces.worker import LocalEngine

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2
_NO_DEADLINE = Deadline()


class ClusterEngine:
    """Each call blocks one local thread while a worker does the cube. Only this process writes files."""

    def __init__(self, client: Any, job: Job, plan: Plan) -> None:
        self._client, self._job = client, job
        # A worker is told its cube with each task, so the list of all cubes need not travel.
        self._plan = Plan(plan.decided, (), plan.movable, plan.always, plan.never)

    @property
    def jobs(self) -> int:
        """Twice the cluster's threads, so that each has its next cube waiting; and some for workers yet to join."""
        return max(16, 2 * sum(self._client.nthreads().values()))

    def count(self, cube: Cube, deadline: Deadline) -> int:
        return int(self._remotely(_count, cube, deadline))

    def codes(self, cube: Cube, deadline: Deadline) -> Iterator[Rows]:
        yield from self._remotely(_codes, cube, deadline)

    def _remotely(self, task: Any, cube: Cube, deadline: Deadline) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        future = self._client.submit(task, self._job, self._plan, cube, pure=False)
        try:
            while True:
                deadline.check()
                with suppress(TimeoutError):
                    return future.result(_POLL_SECONDS)
        except KilledWorker:
            raise InputError("one cube killed several workers in turn; do they have enough memory?") from None
        except FutureCancelledError:
            raise InputError("the connection to the Dask scheduler was lost") from None


@contextmanager
def cluster_engine(address: str, job: Job, plan: Plan) -> Generator[ClusterEngine, None, None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: install tsenum with its extra, as in pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at '{address}': {error}") from None
    with client:
        yield ClusterEngine(client, job, plan)


_engine = lru_cache(maxsize=2)(LocalEngine)


def _count(job: Job, plan: Plan, cube: Cube) -> int:
    return _engine(job, plan).count(cube, _NO_DEADLINE)


def _codes(job: Job, plan: Plan, cube: Cube) -> list[Rows]:
    return list(_engine(job, plan).codes(cube, _NO_DEADLINE))
