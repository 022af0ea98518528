"""`learn` and `refine` beside LPCMCI with ParCorr, as library calls on the same simulated data, on one core."""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time

from common import print_header, print_ratio, seconds
from simulation import lpcmci, simulated

import tsenum

TAU, ALPHA = 2, 0.01
# Observed and latent series, samples, and how many processes.
SIZES = [(5, 2, 500, 10), (5, 2, 5000, 10), (10, 3, 500, 5)]


def with_reasons(refinement):
    """All that the command prints: the reasons are found only when asked for."""
    return refinement.gains, refinement.conflict


def timings(values):
    start = time.perf_counter()
    array = lpcmci(values, TAU, ALPHA)
    theirs = time.perf_counter() - start
    refining = seconds(lambda: with_reasons(tsenum.refine(tsenum.load(array))), 3)
    learning = seconds(lambda: with_reasons(tsenum.learn(values, TAU, alpha=ALPHA).refinement), 3)
    return theirs, refining, learning


if __name__ == "__main__":
    timings(simulated(3, 1, TAU, 200, 0)[1])
    print_header()
    for observed, latent, samples, count in SIZES:
        rows = [timings(simulated(observed, latent, TAU, samples, seed)[1]) for seed in range(count)]
        size = f"{observed}+{latent} series, {samples:,} samples"
        for column, work, target in ((1, "`refine` of LPCMCI's graph", 20), (2, "`learn`", 10)):
            ranked = sorted(rows, key=lambda row, column=column: row[0] / row[column])
            for which, row in ((f"median of {count}", ranked[(count - 1) // 2]), ("worst", ranked[0])):
                print_ratio(f"{work}, {size} ({which})", "LPCMCI", row[0], row[column], target)
