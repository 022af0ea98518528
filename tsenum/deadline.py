"""A time limit that long computations poll."""

import math
from collections.abc import Callable
from copy import copy
from threading import Thread
from threading import enumerate as running_threads
from time import monotonic, sleep
from typing import TypeVar

from tsenum.errors import InputError, TimeLimitError

Result = TypeVar("Result")
_POLL_SECONDS = 0.05


class Deadline:
    """Passes `seconds` after it was made, or never if that is None."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not seconds > 0:
            raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
        self.seconds = seconds
        self._end = math.inf if seconds is None else monotonic() + seconds

    @property
    def remaining(self) -> float:
        return self._end - monotonic()

    def time_limit(self) -> float | None:
        """What is left, as the `time_limit` of a further call. That must be positive even if nothing is left."""
        return None if self.seconds is None else max(self.remaining, 1e-9)

    def branch(self) -> "Deadline":
        """One that passes at the same time, and can be expired without affecting this one."""
        return copy(self)

    def expire(self) -> None:
        """Make it pass now, which stops every thread that polls it."""
        self._end = -math.inf

    def check(self) -> None:
        if self.remaining <= 0:
            raise TimeLimitError(f"the time limit of {self.seconds or 0:g} s came before the answer was complete")

    def wait_for(self, work: Callable[[], Result], stop: Callable[[], None] | None = None) -> Result:
        """Do work that cannot poll, or that Ctrl-C would break, in a thread of its own.

        If the deadline or Ctrl-C comes first, this raises. The work is told to `stop`, or else left to end by itself.
        """
        results: list[Result] = []
        errors: list[BaseException] = []

        def run() -> None:
            try:
                results.append(work())
            except BaseException as error:
                errors.append(error)

        thread = Thread(target=run, daemon=True)
        try:
            thread.start()
            while not results and not errors:
                self.check()
                thread.join(_POLL_SECONDS)
        finally:
            # Work that has only just begun may miss the first request.
            while stop and thread in running_threads() and not results and not errors:
                stop()
                sleep(0.001)
        if errors:
            raise errors[0]
        return results[0]
