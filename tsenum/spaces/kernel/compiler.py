"""How the loops are compiled, and the types that they share."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Table = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
Loop = TypeVar("Loop", bound=Callable[..., Any])

NONE, LOWEST, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)

_FILES = [*sorted(Path(__file__).parent.glob("*.py")), Path(__file__).parent.with_name("program.py")]
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in _FILES))


def helper(function: Loop, **options: bool) -> Loop:
    """The caller owns every array, so the loops need no reference counts, and other threads may run."""
    return cast(Loop, numba.njit(nogil=True, _nrt=False, no_cfunc_wrapper=True, **options)(function))


def entry_point(function: Loop) -> Loop:
    """A loop that Python calls. Its machine code is kept on disk, with that of its helpers."""
    # numba's cache notices an edit only in the function's own file, so the name carries a digest of them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return helper(function, cache=True)
    except RuntimeError:  # numba found no folder that it may write to
        return helper(function)
