"""Relabelling the series."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from tsenum.encoding.atoms import Atom
from tsenum.graphs import WindowGraph
from tsenum.spaces.rows import Rows, less, to_masks, to_rows, words_for
from tsenum.theory.algebra import members

#: Beyond this many series there are too many permutations to try each.
MAX_PERMUTED = 7


class Symmetry:
    """The permutations of the `movable` series, by number (0 is the identity), acting on rows.

    A row has one or more sections, each a mask over some atoms and each starting a new word.
    """

    def __init__(self, n: int, movable: Sequence[int], *sections: Sequence[Atom]) -> None:
        place: dict[tuple[int, int, int, bool], int] = {}
        self.words = 0
        for section, atoms in enumerate(sections):
            place |= {(section, *atom): 64 * self.words + position for position, atom in enumerate(atoms)}
            self.words += words_for(len(atoms))
        images = []
        for permuted in permutations(movable):
            new = list(range(n))
            for old, series in zip(movable, permuted, strict=True):
                new[old] = series
            image = [0] * (64 * self.words)
            for (section, source, target, is_directed), position in place.items():
                u, v = source - source % n + new[source % n], target - target % n + new[target % n]
                image[position] = (
                    1 << place[(section, u, v, is_directed) if is_directed or u > v else (section, v, u, False)]
                )
            images.append(to_rows(image, self.words))
        self._images = np.stack(images)
        self._tables: dict[int, list[tuple[int, Rows]]] = {}

    def __len__(self) -> int:
        return len(self._images)

    def relabelled(self, rows: Rows, permutation: int) -> Rows:
        if not permutation:
            return rows
        row_bytes = np.ascontiguousarray(rows).view(np.uint8)
        result = np.zeros_like(rows)
        for byte, table in self._byte_tables(permutation):
            result |= table.take(row_bytes[:, byte], axis=0)
        return result

    def least(self, rows: Rows, among: Sequence[int] | None = None) -> Rows:
        """The smallest relabelling of each row."""
        smallest = rows.copy()
        for permutation in range(1, len(self)) if among is None else among:
            image = self.relabelled(rows, permutation)
            np.copyto(smallest, image, where=less(image, smallest)[:, None])
        return smallest

    def only_least(self, rows: Rows, among: Sequence[int]) -> Rows:
        """The rows that none of these permutations makes smaller."""
        for permutation in among:
            rows = rows[~less(self.relabelled(rows, permutation), rows)]
        return rows

    def orbit(self, mask: int) -> tuple[list[int], list[int]]:
        """One permutation for each distinct image of a mask, and those but the identity that leave it unchanged."""
        images = to_masks(np.bitwise_or.reduce(self._images[:, members(mask)], axis=1))
        return _distinct(images, range(len(self))), [k for k, image in enumerate(images) if k and image == mask]

    def orbits(self, rows: Rows, among: Sequence[int]) -> Iterator[tuple[Rows, list[int]]]:
        """The least row of each orbit under a subgroup, in batches, with the permutations that restore the orbits."""
        rows = self.only_least(rows, among)
        images = np.stack([self.relabelled(rows, permutation) for permutation in (0, *among)], axis=1)
        # Rows that the same permutations leave unchanged have their distinct images under the same permutations.
        unchanged = np.packbits((images == rows[:, None]).all(axis=2), axis=1)
        _, examples, kinds = np.unique(unchanged.view(f"V{unchanged.shape[1]}"), return_index=True, return_inverse=True)
        for kind, example in enumerate(examples):
            yield rows[kinds.ravel() == kind], _distinct(to_masks(images[example]), (0, *among))

    def _byte_tables(self, permutation: int) -> list[tuple[int, Rows]]:
        if permutation not in self._tables:
            bit_images = self._images[permutation].reshape(-1, 8, self.words)
            tables = np.zeros((len(bit_images), 256, self.words), np.uint64)
            for bit in range(8):
                tables[:, 1 << bit : 2 << bit] = tables[:, : 1 << bit] | bit_images[:, bit, None]
            self._tables[permutation] = [(byte, table) for byte, table in enumerate(tables) if table[-1].any()]
        return self._tables[permutation]


def _distinct(images: Iterable[int], permutations: Iterable[int]) -> list[int]:
    first_with: dict[int, int] = {}
    for image, permutation in zip(images, permutations, strict=True):
        first_with.setdefault(image, permutation)
    return list(first_with.values())


class Relabellings:
    """Remembers graphs up to relabelling the series that are not `fixed`. For few graphs of any size."""

    def __init__(self, series: Sequence[str], fixed_names: Collection[str] = ()) -> None:
        self._colours = {name: name if name in fixed_names else "" for name in series}
        self._seen: dict[object, list[Any]] = {}

    def is_new(self, graph: WindowGraph) -> bool:
        """Whether it is the first of its orbit. It is remembered from now on."""
        import networkx

        between: dict[tuple[str, str], set[tuple[int, str, int]]] = {(name, name): set() for name in self._colours}
        for listed in graph.edges:
            for edge in (listed, listed.flipped()):
                ends = edge.left.series, edge.right.series
                between.setdefault(ends, set()).add((edge.left.lag, edge.arrow, edge.right.lag))
        summary = networkx.DiGraph()
        for (left, right), edges in between.items():
            summary.add_edge(left, right, label=(self._colours[left], self._colours[right], *sorted(edges)))
        profiles = (tuple(sorted(data["label"] for data in summary[name].values())) for name in summary)
        alike = self._seen.setdefault(tuple(sorted(profiles)), [])
        if any(networkx.is_isomorphic(summary, other, edge_match=dict.__eq__) for other in alike):
            return False
        alike.append(summary)
        return True
