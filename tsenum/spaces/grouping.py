"""Sorting a cube's graphs into Markov equivalence classes.

Equivalent graphs share their skeleton, so a class lies within one cube, and no table outlives its cube.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tsenum.spaces.cubes import Cube
from tsenum.spaces.job import Candidate, Job
from tsenum.spaces.records import ancestries
from tsenum.spaces.rows import Rows, evaluator, hashes, less, words_for
from tsenum.theory.algebra import Algebra, Mask, first_bits
from tsenum.theory.equivalence import triples_with_order
from tsenum.theory.masks import Mixed

_MOST_PATTERNS = 1 << 23


class Grouping:
    def __init__(self, job: Job, *, compiled: bool) -> None:
        self._job, self._doubts = job, ancestries(job.layout)
        size, words = job.layout.size, words_for(len(job.layout.atoms))
        key_bits = math.comb(size, 2) + size * math.comb(size - 1, 2)
        self._keys = evaluator(self._key, words, words_for(key_bits), compiled=compiled)
        self._ancestries = evaluator(self._ancestry, words, words_for(len(self._doubts.atoms)), compiled=compiled)

    def parts(self, cube: Cube) -> Iterator[Cube]:
        """The cube, split on further adjacencies until the graphs of each part fit in memory."""
        undecided = self._job.slots_within(~cube.decided)
        patterns = math.prod(slot.bit_count() for slot in self._job.slots_within(cube.present))
        if not undecided or patterns * math.prod(1 + slot.bit_count() for slot in undecided) <= _MOST_PATTERNS:
            yield cube
            return
        for present in (cube.present, cube.present | undecided[0]):
            yield from self.parts(Cube(cube.decided | undecided[0], present))

    def count(self, codes: Rows) -> int:
        return len(_runs(self._keys(codes))[1])

    def records(self, codes: Rows, least: Rows | None = None) -> Rows:
        """A record for each class, with its smallest member.

        Given the `least` relabelling of each code, only one class of each orbit: that of the smallest of all.
        """
        by_code = np.lexsort(codes.T)
        order, starts = _runs(self._keys(codes[by_code]))
        order = by_code[order]
        codes = codes[order]
        ancestry = self._ancestries(codes)
        doubts = np.bitwise_or.reduceat(ancestry, starts) ^ np.bitwise_and.reduceat(ancestry, starts)
        records = np.hstack([codes[starts], doubts])
        if least is None:
            return records
        smallest_member = np.repeat(codes[starts], np.diff(starts, append=len(codes)), axis=0)
        kept: Rows = records[~np.logical_or.reduceat(less(least[order], smallest_member), starts)]
        return kept

    def _key(self, code: Mask, ops: Algebra) -> Mask:
        """The skeleton and the colliders with order, which are equal exactly for equivalent graphs."""
        window = Candidate(self._job.layout, code, ops).window
        colliders = triples_with_order(window.graph, ops).colliders
        key, used, size = 0, 0, window.size
        for b, row in enumerate(window.adjacent):
            key |= (row & first_bits(b)) << used
            used += b
        for b in range(size):
            for a, c in combinations([other for other in range(size) if other != b], 2):
                key |= 1 << used & ops.has(colliders.get((a, b), 0), c)
                used += 1
        return key

    def _ancestry(self, code: Mask, ops: Algebra) -> Mask:
        ancestors = Candidate(self._job.layout, code, ops).window.ancestors
        return self._doubts.code(Mixed(ancestors, []), ops)


def _runs(keys: Rows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A stable order that brings equal keys together, and where in it each distinct key starts."""
    hashed = hashes(keys)
    order = np.argsort(hashed, kind="stable")
    new_hash = np.diff(hashed[order]) != 0
    repeats = np.flatnonzero(~new_hash)
    if (keys[order[repeats]] != keys[order[repeats + 1]]).any():
        # Two different keys have one hash, so the keys themselves are sorted.
        order = np.lexsort(keys.T)
        new_hash = np.diff(keys[order], axis=0).any(axis=1)
    return order, np.flatnonzero(np.concatenate([[True], new_hash]))
