"""A time limit that long computations poll."""

import math
from copy import copy
from time import monotonic

from tsenum.errors import InputError, TimeLimitError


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

    def branch(self) -> "Deadline":
        """One that passes at the same time, and can be expired without affecting this one."""
        return copy(self)

    def expire(self) -> None:
        """Make it pass now, which stops every thread that polls it."""
        self._end = -math.inf

    def check(self) -> None:
        if self.remaining <= 0:
            raise TimeLimitError(f"the time limit of {self.seconds or 0:g} s came before the answer was complete")
