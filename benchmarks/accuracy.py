"""How right `learn` and `refine` are, beside LPCMCI. The figures are seeded and do not depend on the machine.

python benchmarks/accuracy.py [FOLDER]      # FOLDER keeps LPCMCI's graphs for the next run
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import networkx
import numpy
from common import random_ts_dag
from simulation import lpcmci, lpcmci_with_exact_test, lpcmci_with_oracle, simulated

import tsenum

OBSERVED, LATENT, TAU, RUNS = 4, 1, 2, 100
# The rules for judging triples were chosen on seeds below this one.
FIRST_SEED = 1000
SETTINGS = [(500, 0.01), (500, 0.05), (5000, 0.01)]
FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else None


def kept(name, series, run, *arguments):
    """LPCMCI's graph, from the folder if it is there."""
    if FOLDER is None:
        return tsenum.load(run(*arguments), names=series)
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (path := FOLDER / f"{name}.npy").exists():
        numpy.save(path, run(*arguments))
    return tsenum.load(numpy.load(path), names=series)


def marks(graph):
    """The mark at the first vertex of each pair, leaving out the heads that time order gives for free."""
    ways = (way for edge in graph.edges for way in (edge, edge.flipped()))
    return {(way.left, way.right): way.left_mark for way in ways if way.left.lag >= way.right.lag}


def decided(graph):
    return {(end, mark) for end, mark in marks(graph).items() if mark in "->"}


def print_table(title, *headings):
    print(f"\n{title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def oracle_study():
    total = Counter()
    for seed in range(200):
        dag = random_ts_dag(3, 1, 1, seed)
        theirs = kept(f"oracle-{seed}", dag.series, lpcmci_with_oracle, dag, 1)
        best, full = tsenum.dpag(dag, 1, stationary=True), tsenum.dpag(dag, 1)
        total["learn"] += tsenum.learn(tsenum.Oracle(dag), 1).graph == full
        if marks(theirs).keys() != marks(best).keys():
            continue
        refined, true = tsenum.refine(theirs).graph, tsenum.marginalize(dag, 1, stationary=True)
        total["right"] += 1
        total["lacks"] += len(decided(best) - decided(refined))
        total["false"] += len(decided(refined) - decided(true))
        total["beyond"] += len(decided(refined) - decided(best))
        for name, graph in (("LPCMCI", theirs), ("`refine`", refined), ("ts-DPAG", tsenum.stationarify(full))):
            total[name] += len(marks(graph)) - len(decided(graph))
            total[name, "gain"] += bool(decided(graph) - decided(theirs))
    print_table("With the oracle, on 200 ts-DAGs of 3+1 series at tau 1", "Graph", "Circles", "Runs with a gain")
    for name in ("LPCMCI", "`refine`", "ts-DPAG"):
        print_row(name, total[name], total[name, "gain"])
    print(
        f"\nLPCMCI's skeleton is right in {total['right']} runs. There `refine` lacks {total['lacks']} marks of "
        f"`dpag --stationary`, has {total['beyond']} beyond them, and has {total['false']} false ones. "
        f"`learn` equals `dpag` in {total['learn']} runs."
    )


def runs(samples, alpha):
    for seed in range(FIRST_SEED, FIRST_SEED + RUNS):
        dag, values = simulated(OBSERVED, LATENT, TAU, samples, seed)
        yield dag, values, kept(f"{samples}-{alpha}-{seed}", dag.series, lpcmci, values, TAU, alpha)


def recovery_study(studies):
    headings = "Samples", "alpha", "Method", "Adjacencies: precision", "recall", "Marks: precision", "recall", "Fits"
    print_table(f"Against the stationarified ts-DMAG, on {RUNS} processes of {OBSERVED}+{LATENT} series", *headings)
    for (samples, alpha), study in studies.items():
        truths = [tsenum.marginalize(dag, TAU, stationary=True) for dag, _, _ in study]
        theirs = [graph for _, _, graph in study]
        learnings = [tsenum.learn(values, TAU, alpha=alpha) for _, values, _ in study]
        ours = [tsenum.stationarify(learning.graph or learning.unrefined) for learning in learnings]
        for name, graphs, fits in (
            ("LPCMCI", theirs, sum(tsenum.refine(graph).consistent for graph in theirs)),
            ("`learn`", ours, sum(map(bool, learnings))),
        ):
            edges = tsenum.compare(truths, graphs).adjacencies
            right = sum(len(decided(true) & decided(graph)) for true, graph in zip(truths, graphs, strict=True))
            claimed, present = (sum(len(decided(graph)) for graph in group) for group in (graphs, truths))
            scores = edges.precision, edges.recall, right / claimed, right / present
            print_row(f"{samples:,}", alpha, name, *(f"{score:.2f}" for score in scores), fits)


def false_marks(claims, dag):
    """A tail says that its vertex is an ancestor of the other one, and a head that it is not."""
    causes = networkx.DiGraph()
    dmag = tsenum.marginalize(dag, TAU)
    causes.add_nodes_from(dmag.vertices)
    ways = (way for edge in dmag.edges for way in (edge, edge.flipped()))
    causes.add_edges_from((way.left, way.right) for way in ways if way.arrow == "-->")
    return sum(networkx.has_path(causes, *end) != (mark == "-") for end, mark in claims)


def claim_of(gain):
    edge = gain.edge if gain.edge.left == gain.at else gain.edge.flipped()
    return (edge.left, edge.right), gain.mark


def rests_on_missed_edge(gain, dag):
    """Whether the reason for a mark holds a pair to be non-adjacent that the process joins."""
    true = tsenum.marginalize(dag, TAU, stationary=True)
    return any(premise.kind == "missing-edge" and true.edge(*premise.vertices) for premise in gain.reason.premises)


def is_exact_for_some_process(theirs, refined):
    """Whether LPCMCI with exact tests gives this very graph for a ts-DAG, so that nothing in it shows an error."""
    member = next((member for member in tsenum.members(theirs) if tsenum.dpag(member) == refined), None)
    if member is None:
        return False
    return tsenum.load(lpcmci_with_exact_test(tsenum.canonical(member), TAU), names=theirs.series) == theirs


def kinds_of_marks(dag, theirs, refinement):
    own = decided(theirs)
    added = decided(refinement.graph) - own
    missed = {claim_of(gain) for gain in refinement.gains if rests_on_missed_edge(gain, dag)}
    is_exact = bool(added) and is_exact_for_some_process(theirs, refinement.graph)
    kinds = {}
    for name, claims in (("LPCMCI's own", own), ("Added by `refine`", added)):
        between = {(end, mark) for end, mark in claims if end[0].series != end[1].series}
        kinds[name] = claims
        kinds[f"{name}, between series"] = between
        kinds[f"{name}, tails between series at t-{TAU}"] = {c for c in between if (c[0][0].lag, c[1]) == (TAU, "-")}
    return kinds | {
        "Added, resting on an edge that LPCMCI missed": added & missed,
        "Added, resting on no such edge": added - missed,
        "Added to a graph that exact tests could give": added if is_exact else set(),
        "Added to the other graphs": set() if is_exact else added,
    }


def false_mark_study(studies):
    false, made = defaultdict(Counter), defaultdict(Counter)
    for setting, study in studies.items():
        for dag, _, theirs in study:
            if refinement := tsenum.refine(theirs):
                for kind, claims in kinds_of_marks(dag, theirs, refinement).items():
                    false[kind][setting] += false_marks(claims, dag)
                    made[kind][setting] += len(claims)
    headings = [f"{samples:,} samples, alpha {alpha}" for samples, alpha in studies]
    print_table("False heads and tails, in the runs where LPCMCI's graph fits", "Marks", *headings, "All")
    for kind in made:
        counts = [*((false[kind][s], made[kind][s]) for s in studies), (false[kind].total(), made[kind].total())]
        print_row(kind, *(f"{wrong} of {total:,} ({wrong / max(total, 1):.0%})" for wrong, total in counts))


if __name__ == "__main__":
    oracle_study()
    studies = {setting: list(runs(*setting)) for setting in SETTINGS}
    recovery_study(studies)
    false_mark_study(studies)
