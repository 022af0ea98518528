"""Seeded linear processes, and LPCMCI on them, for `learning.py` and `accuracy.py`."""

from functools import cache

import numpy
from common import random_ts_dag
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.oracle_conditional_independence import OracleCI
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.lpcmci import LPCMCI

import tsenum

BURN_IN = 300


def links(dag):
    """Each link as (cause, lag, effect), by the places of the series."""
    place = dag.all_series.index
    forward = (edge if edge.arrow == "-->" else edge.flipped() for edge in dag.edges)
    return [(place(edge.left.series), edge.left.lag, place(edge.right.series)) for edge in forward]


def simulated(observed, latent, tau, samples, seed):
    """A random ts-DAG and a sample of its observed series.

    Autolinks are uniform in 0.3 .. 0.7, other links in 0.2 .. 0.6 with either sign, and the noise is standard
    normal. The weights are drawn again until the process is stable.
    """
    dag = random_ts_dag(observed, latent, tau, seed)
    rng, n = numpy.random.default_rng(seed), observed + latent
    while True:
        weights = numpy.zeros((tau + 1, n, n))
        for cause, lag, effect in links(dag):
            is_auto = cause == effect
            weights[lag, effect, cause] = (
                rng.uniform(0.3, 0.7) if is_auto else rng.uniform(0.2, 0.6) * rng.choice([-1, 1])
            )
        at_once = numpy.linalg.inv(numpy.eye(n) - weights[0])
        step = at_once @ numpy.hstack(weights[1:])
        if abs(numpy.linalg.eigvals(numpy.vstack([step, numpy.eye(n * (tau - 1), n * tau)]))).max() < 0.95:
            break
    values = rng.standard_normal((BURN_IN + samples, n)) @ at_once.T
    for time in range(tau, len(values)):
        values[time] += step @ values[time - tau : time][::-1].ravel()
    return dag, values[BURN_IN:, :observed]


def lpcmci(values, tau, alpha):
    return LPCMCI(DataFrame(values), ParCorr()).run_lpcmci(tau_max=tau, pc_alpha=alpha)["graph"]


def lpcmci_with_oracle(dag, tau):
    parents = {effect: [] for effect in range(len(dag.all_series))}
    for cause, lag, effect in links(dag):
        parents[effect].append((cause, -lag))
    oracle = OracleCI(links=parents, observed_vars=list(range(len(dag.series))))
    frame = DataFrame(numpy.zeros((100, len(dag.series))))
    return LPCMCI(frame, oracle).run_lpcmci(tau_max=tau, pc_alpha=0.05)["graph"]


class ExactTest(ParCorr):
    """tsenum's oracle as a test of tigramite's. OracleCI is too slow for a canonical ts-DAG, with its many latents."""

    def __init__(self, dag, tau):
        super().__init__()
        p_values, self.series_count = tsenum.Oracle(dag).on_window(tau), len(dag.series)
        self.p_value = cache(lambda *question: float(p_values(numpy.array([question]))[0]))

    def run_test(self, X, Y, Z=None, **_):
        x, y, *given = (series - time * self.series_count for series, time in [*X, *Y, *(Z or ())])
        p_value = self.p_value(x, y, *sorted({*given} - {x, y}))
        return 1 - p_value, p_value, p_value == 0


def lpcmci_with_exact_test(dag, tau):
    frame = DataFrame(numpy.zeros((100, len(dag.series))))
    return LPCMCI(frame, ExactTest(dag, tau)).run_lpcmci(tau_max=tau, pc_alpha=0.05)["graph"]
