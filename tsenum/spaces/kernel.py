"""The compiled loops. They know nothing of graphs: they run a program over rows of bits, a block at a time.

A *block* is `LANES` rows. Word w of all its rows forms a *plane* of 64 x `WORDS` words, and transposing a plane
turns "one row in each word" into "one bit of every row in each register".
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from tsenum.spaces.lanes import CHUNK, LANES, WORDS, any_set, copy_chunk, count_bits, filled, load, store
from tsenum.spaces.program import CONTINUE, STORE_COMPLEMENT

Words = NDArray[np.uint64]
Table = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
Loop = TypeVar("Loop", bound=Callable[..., Any])

NONE, LOWEST, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)
FIRST_INPUT = 2


def compiled(function: Loop) -> Loop:
    """The caller owns every array, so the loops need no reference counts, and other threads may run."""
    try:
        return cast(Loop, numba.njit(nogil=True, cache=True, _nrt=False)(function))
    except RuntimeError:  # numba found no folder that it may write to
        return cast(Loop, numba.njit(nogil=True, _nrt=False)(function))


@compiled
def transpose(source: Words, source_row: int, target: Words, target_row: int) -> None:
    """Transpose each 64 x 64 matrix of bits that a column of a plane holds, by swapping ever smaller quarters."""
    width, low_halves = 32, np.uint64(0xFFFFFFFF)
    while width:
        shift, mask = filled(width), filled(low_halves)
        for pair in range(32):
            row = pair + (pair & -width)
            upper, lower = load(source, source_row + row), load(source, source_row + row + width)
            swapped = (upper >> shift ^ lower) & mask
            store(target, target_row + row, upper ^ swapped << shift)
            store(target, target_row + row + width, lower ^ swapped)
        source, source_row = target, target_row
        width >>= 1
        low_halves ^= low_halves << np.uint64(width)


@compiled
def run(products: Table, sections: Table, block: Words, registers: Words) -> None:
    """Run a program on a block of rows."""
    for word in range(len(block)):
        transpose(block, 64 * word, registers, FIRST_INPUT + 64 * word)
    for section in range(len(sections)):
        start, middle, stop = sections[section, 0], sections[section, 1], sections[section, 2]
        repeat = True
        while repeat:
            total = filled(NONE)
            for k in range(np.uint64(start), np.uint64(middle)):
                total = total | load(registers, products[k, 0]) & load(registers, products[k, 1])
                if products[k, 2] != CONTINUE:
                    flip = filled(ALL if products[k, 2] == STORE_COMPLEMENT else NONE)
                    store(registers, products[k, 3], total ^ flip)
                    total = filled(NONE)
            for k in range(np.uint64(middle), np.uint64(stop)):
                state = load(registers, products[k, 3])
                grown = state | load(registers, products[k, 0])
                store(registers, products[k, 3], grown)
                total = total | grown ^ state
            repeat = any_set(total)


@compiled
def evaluate(
    products: Table, sections: Table, outputs: Table, block: Words, registers: Words, plane: Words, rows: Words, results: Words
) -> None:  # fmt: skip
    """Write the program's result for each row."""
    for start in range(0, len(rows), LANES):
        size = min(LANES, len(rows) - start)
        for word in range(rows.shape[1]):
            for lane in range(size):
                block[word, lane] = rows[start + lane, word]
        run(products, sections, block, registers)
        for word in range(results.shape[1]):
            for bit in range(64):
                store(plane, bit, load(registers, outputs[64 * word + bit]))
            transpose(plane, 0, plane, 0)
            for lane in range(size):
                results[start + lane, word] = plane[0, lane]


@compiled
def accepted(verdicts: Words, block: Words, size: int, found: Words, count: int) -> int:
    """Add the block's accepted rows to the count and, if it has room for any, to `found`."""
    if size == LANES and not len(found):
        for column in range(WORDS):
            count += count_bits(verdicts[column])
        return count
    first = count
    for word in range(len(block)):
        count = first
        for lane in range(size):
            if len(found):
                # Every row is written, and a rejected one is overwritten by the next: no branch to mispredict.
                found[count, word] = block[word, lane]
            count += np.int64(verdicts[lane & WORDS - 1] >> np.uint64(lane // WORDS) & LOWEST)
    return count


@compiled
def open_count(nodes: Words, node: int, words: int) -> int:
    """A node is a row, then the mask of its open bits. One that has its lowest bit both set and open is dead: -1.

    Open bits past the first word count as many, since `sift` does not vary them.
    """
    if nodes[node, 0] & nodes[node, words] & LOWEST:
        return -1
    for word in range(1, words):
        if nodes[node, words + word]:
            return 64
    return int(count_bits(nodes[node, words]))


@compiled
def sift(
    products: Table, sections: Table, verdict: int, block: Words, registers: Words, nodes: Words, leaf: int, found: Words
) -> int:  # fmt: skip
    """Try every completion of each node with at most `leaf` open bits, and count those that the program accepts."""
    words, size, count = len(block), 0, 0
    for node in range(len(nodes)):
        chosen, open_bits, subset = nodes[node, 0], nodes[node, words], NONE
        free = open_count(nodes, node, words)
        remaining = 1 << free if 0 <= free <= leaf else 0
        while remaining:
            stop = min(size + remaining, LANES)
            for lane in range(np.uint64(size), np.uint64(stop)):
                block[0, lane] = chosen | subset
                subset = subset - open_bits & open_bits
            for word in range(1, words):
                for lane in range(size, stop):
                    block[word, lane] = nodes[node, word]
            remaining -= stop - size
            size = stop % LANES
            if not size:
                run(products, sections, block, registers)
                count = accepted(registers[verdict], block, LANES, found, count)
    if size:
        run(products, sections, block, registers)
        count = accepted(registers[verdict], block, size, found, count)
    return count


@compiled
def branch(nodes: Words, words: int, leaf: int, most: int, children: Words) -> int:
    """For each node that `sift` leaves, decide up to `most` of its highest open bits in every way."""
    count = 0
    for node in range(len(nodes)):
        free = open_count(nodes, node, words)
        if free <= leaf:
            continue
        word = words - 1
        while not nodes[node, words + word]:
            word -= 1
        deciding, subset = nodes[node, words + word], NONE
        for _ in range(count_bits(deciding) - min(most, free - leaf + 1)):
            deciding &= deciding - LOWEST
        for child in range(count, count + (1 << count_bits(deciding))):
            for column in range(nodes.shape[1]):
                children[child, column] = nodes[node, column]
            children[child, word] |= subset
            children[child, words + word] &= ~deciding
            subset = subset - deciding & deciding
        count += 1 << count_bits(deciding)
    return count


@compiled
def spell(rows: Words, pieces: Bytes, lengths: Table, overlap: int, text: Bytes) -> int:
    """Write a line for each row: the first piece, that of each set bit, and the last; return the bytes written.

    The last piece starts `overlap` bytes early if any bit was set, which drops a trailing separator.
    """
    end, last = 0, len(pieces) - 1
    for row in range(len(rows)):
        end = start = _append(pieces, lengths, 0, text, end)
        for word in range(rows.shape[1]):
            bits = rows[row, word]
            while bits:
                end = _append(pieces, lengths, 1 + 64 * word + count_bits(~bits & bits - LOWEST), text, end)
                bits &= bits - LOWEST
        end = _append(pieces, lengths, last, text, end - overlap * (end > start))
    return end


@compiled
def _append(pieces: Bytes, lengths: Table, piece: int, text: Bytes, end: int) -> int:
    # Whole chunks are copied, and the next piece overwrites the padding.
    length = np.int64(lengths[np.uint64(piece)])
    for offset in range(0, length, CHUNK):
        copy_chunk(text, end + offset, pieces, piece * pieces.shape[1] + offset)
    return end + int(length)
