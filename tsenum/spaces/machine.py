"""A traced function together with the memory that the kernel needs to run it."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tsenum.spaces import kernel
from tsenum.spaces.lanes import CHUNK, LANES, WORDS
from tsenum.spaces.program import trace
from tsenum.spaces.rows import Function, Rows
from tsenum.spaces.wires import ONE

_CACHE_LINE = 64


class _Memory(NamedTuple):
    block: Rows
    registers: Rows
    plane: Rows


class Machine:
    """Call it on rows to get the function's value for each. Several threads may do so at once."""

    def __init__(self, function: Function, input_words: int, output_words: int = 1) -> None:
        self.program = trace(function, input_words, output_words)
        self._input_words, self._output_words = input_words, output_words
        self._of_thread = threading.local()

    def __call__(self, rows: Rows) -> Rows:
        results = np.empty((len(rows), self._output_words), np.uint64)
        products, sections, outputs, _ = self.program
        kernel.evaluate(products, sections, outputs, *self._memory(), np.ascontiguousarray(rows), results)
        return results

    def sift(self, nodes: Rows, leaf: int, found: Rows) -> int:
        """See `kernel.sift`. The function's lowest bit is its verdict."""
        products, sections, outputs, _ = self.program
        block, registers, _ = self._memory()
        return kernel.sift(products, sections, int(outputs[0]), block, registers, nodes, leaf, found)

    def _memory(self) -> _Memory:
        if not hasattr(self._of_thread, "memory"):
            registers = _aligned(self.program.registers, WORDS)
            registers[ONE] = kernel.ALL
            self._of_thread.memory = _Memory(_aligned(self._input_words, LANES), registers, _aligned(1, LANES))
        memory: _Memory = self._of_thread.memory
        return memory


class Speller:
    """Turns rows into lines of text: a head, a piece for each set bit, and a tail."""

    def __init__(self, head: str, pieces: Sequence[str], tail: str, overlap: int) -> None:
        encoded = [text.encode() for text in (head, *pieces, tail)]
        self._lengths = np.array([len(piece) for piece in encoded], np.uint32)
        width = -(-int(self._lengths.max()) // CHUNK) * CHUNK
        self._pieces = np.array([list(piece.ljust(width)) for piece in encoded], np.uint8)
        self._overlap = overlap
        self._text = np.empty(0, np.uint8)

    def __call__(self, rows: Rows) -> memoryview:
        """The lines, valid until the next call."""
        most = len(rows) * int(self._lengths.sum()) + CHUNK
        if len(self._text) < most:
            self._text = np.empty(most, np.uint8)
        return self._text[: kernel.spell(rows, self._pieces, self._lengths, self._overlap, self._text)].data


def _aligned(rows: int, columns: int) -> Rows:
    """Zeros that start on a cache line; a vector that straddles two costs twice."""
    words = np.zeros(rows * columns + _CACHE_LINE // 8, np.uint64)
    start = -words.ctypes.data % _CACHE_LINE // 8
    return words[start : start + rows * columns].reshape(rows, columns)
