"""What a partial pattern already settles.

Ancestors and inducing paths only grow as edges are added. So whatever they rule out or force for the edges
chosen so far holds for every completion. Pruning only saves work: what survives still takes the exact check.
"""

from functools import reduce
from operator import or_

from tsenum.spaces.job import Job
from tsenum.spaces.rows import words_for
from tsenum.theory import properties
from tsenum.theory.algebra import NO, Algebra, Flag, Mask, Table, first_bits
from tsenum.theory.inducing import inducing_pairs
from tsenum.theory.knowledge import Space, matches
from tsenum.theory.past import unrolled
from tsenum.theory.properties import Window


def pruned(job: Job, node: Mask, ops: Algebra) -> Mask:
    """The node with fewer open atoms, or marked dead as `kernel.search.open_count` describes.

    A node is the chosen atoms, the open atoms and, for classes, the atoms of the pairs that must be adjacent.
    """
    layout, width = job.layout, 64 * words_for(len(job.layout.atoms))
    chosen, undecided, needed = (node >> part * width & first_bits(len(layout.atoms)) for part in range(3))
    graph = (
        unrolled(layout.tables(chosen, ops), layout.tau + 1, ops) if layout.stationary else layout.graph(chosen, ops)
    )
    window = Window(graph, layout.n, ops)
    joined = _must_be_adjacent(job, window)
    excluded = 0
    for position, (source, target, is_directed) in enumerate(layout.atoms):
        backward = ops.has(window.ancestors[source], target)
        excluded |= 1 << position & (backward if is_directed else backward | ops.has(window.ancestors[target], source))
    dead = ops.some(chosen & excluded) | _breaks_the_space(job, window, joined, undecided)
    possible, forced = chosen | undecided & ~excluded, 0
    for v in range(layout.n if layout.stationary else layout.size):
        for u in range(v + 1, layout.size):
            slot = job.slots.get((u, v), 0)
            required = ops.has(joined[v], u) | ops.some(needed & slot)
            dead |= required & ~ops.some(possible & slot)
            forced |= possible & slot & required & ~ops.more_than(possible & slot, 1)
    chosen |= forced
    return chosen | dead & 1 | (possible & ~chosen | dead & 1) << width | needed << 2 * width


def _must_be_adjacent(job: Job, window: Window) -> Table:
    only_links = job.layout.stationary and job.knowledge.max_degree is None
    joined = inducing_pairs(window.graph, window.ancestors, window.ops, rows=window.n if only_links else None)
    if job.knowledge.space.within(Space.PAST_REPEATING) and not job.layout.stationary:
        for v in range(window.n, window.size):
            joined[v] |= joined[v - window.n] << window.n & first_bits(window.size)
    return joined


def _breaks_the_space(job: Job, window: Window, joined: Table, undecided: Mask) -> Flag:
    knowledge, layout, ops = job.knowledge, job.layout, window.ops
    faults = [
        matches(fact, window, layout.series)
        for fact, wanted in knowledge.facts(layout.series)
        if not wanted and fact.arrow == "~>"
    ]
    if knowledge.max_degree is not None:
        faults += [ops.more_than(row, knowledge.max_degree) for row in joined]
    if not layout.stationary and knowledge.space.within(Space.REPEATING_ORIENTATIONS):
        faults.append(~properties.holds([properties.repeating_orientations], window))
    if not layout.stationary and knowledge.space.within(Space.REPEATING_ANCESTRY):
        directed = sum(1 << position for position, atom in enumerate(layout.atoms) if atom.is_directed)
        repeats = properties.holds([properties.repeating_ancestral_relationships], window)
        faults.append(~ops.some(undecided & directed) & ~repeats)
    return reduce(or_, faults, NO)
