"""From what a user gives (a ts-DAG, a DMAG or a DPAG, and knowledge) to the family of graphs that it stands for."""

from collections.abc import Iterable, Iterator

from tsenum.classes.family import Family
from tsenum.classes.polling import polling
from tsenum.classes.sketch import Sketch, Triple, require_window
from tsenum.deadline import Deadline
from tsenum.errors import InputError
from tsenum.graphs import Graph, TsDag, WindowGraph
from tsenum.graphs.patterns import CAUSES, Pattern
from tsenum.theory.algebra import Algebra
from tsenum.theory.inducing import dmag_of
from tsenum.theory.knowledge import Knowledge, Space, in_space, matches
from tsenum.theory.marginalization import as_ts_dag, observed_part, stationarify
from tsenum.theory.masks import Links, Mixed, mixed_of, repeated
from tsenum.theory.properties import Window
from tsenum.theory.verdict import check

Patterns = Iterable[Pattern | str] | str


def class_of(
    graph: Graph,
    knowledge: Knowledge,
    deadline: Deadline,
    *,
    tau: int | None = None,
    every: int = 1,
    stationary: bool = False,
    engine: str = "sat",
) -> Family:
    """The Markov class of a DMAG, or of a ts-DAG's ts-DMAG, within the knowledge."""
    series, ops = graph.series, polling(deadline)
    if isinstance(graph, TsDag):
        tau = required_tau(tau)
        window = Window(_marginalized(graph, tau, every, ops, stationary=stationary), len(series), ops)
        stationary, knowledge = _framed(series, tau, knowledge, stationary=stationary)
    else:
        _refuse_window_options(graph, tau, every)
        if not require_window(graph).is_mixed:
            raise InputError("this graph has an o or x, so it is no DMAG; `refine` finds what else a DPAG implies")
        if stationary and not graph.stationary:
            _require_in_space(graph, Window(mixed_of(graph), len(series), ops), knowledge.space)
            graph = stationarify(graph)
        graph, knowledge = _framed_graph(graph, knowledge)
        stationary, window = graph.stationary, Window(mixed_of(graph), len(series), ops)
        _require_in_space(graph, window, knowledge.space)
    _require_narrowing(series, window, knowledge)
    if knowledge.space in (Space.PAST_REPEATING, Space.NECESSARY):
        # The whole class has what these add (Sec. 4.2).
        knowledge = with_space(knowledge, Space.REPEATING_ANCESTRY)
    sketch = Sketch.of_class(window, series, stationary=stationary)
    if crowded := sketch.crowded(knowledge.max_degree):
        raise InputError(f"the graph is outside the knowledge: {crowded}")
    return Family(sketch, knowledge, deadline, engine, known=window.graph)


def required_tau(tau: int | None) -> int:
    if tau is None:
        raise InputError("this is a ts-DAG, so it needs a window: give tau (--tau)")
    return tau


def _marginalized(dag: TsDag, tau: int, every: int, ops: Algebra, *, stationary: bool) -> Mixed:
    """`marginalize` as masks: a large window has millions of edges, which need no names here."""
    n = len(dag.series)
    dmag = dmag_of(observed_part(as_ts_dag(dag), tau, every, ops), ops, rows=n if stationary else None)
    return repeated(Links(dmag.parents[:n], dmag.siblings[:n]), tau + 1) if stationary else dmag


def completions_of(
    graph: Graph,
    knowledge: Knowledge,
    deadline: Deadline,
    *,
    marks_only: bool = False,
    ambiguous: Iterable[Triple] = (),
    engine: str = "sat",
) -> Family:
    """The graphs within the knowledge that a DPAG stands for. There may be none, or several classes of them."""
    dpag, knowledge = _framed_graph(require_window(graph), knowledge)
    return Family(Sketch.of_dpag(dpag, marks_only=marks_only, ambiguous=ambiguous), knowledge, deadline, engine)


def family_of(
    graph: Graph,
    knowledge: Knowledge,
    deadline: Deadline,
    *,
    tau: int | None = None,
    every: int = 1,
    stationary: bool = False,
    keep_marks: bool = False,
    marks_only: bool = False,
    engine: str = "sat",
) -> Family:
    """A graph with no o or x is a DMAG and stands for its class, unless its marks are to be kept."""
    if isinstance(graph, TsDag) or (graph.is_mixed and not keep_marks):
        return class_of(graph, knowledge, deadline, tau=tau, every=every, stationary=stationary, engine=engine)
    _refuse_window_options(graph, tau, every)
    dpag = _as_stationary(graph) if stationary else graph
    return completions_of(dpag, knowledge, deadline, marks_only=marks_only, engine=engine)


def _as_stationary(dpag: WindowGraph) -> WindowGraph:
    """Stationarifying a DPAG would drop an edge whose copies differ only in how far they are oriented."""
    stationary = stationarify(dpag)
    kept = set(stationary.all_edges)
    if lost := [edge for edge in dpag.all_edges if edge not in kept]:
        raise InputError(f"a DPAG is read as it is drawn, and this one is not stationary: {lost[0]} does not repeat")
    return stationary


def with_space(knowledge: Knowledge, space: Space) -> Knowledge:
    return Knowledge(space, knowledge.require, knowledge.forbid, knowledge.max_degree)


def stays_stationary(space: Space) -> bool:
    """Whether the answer for a stationary graph is stationary too."""
    if space is Space.NECESSARY:
        raise InputError(
            "the knowledge 'necessary' is about full graphs: separating sets of a stationary one need not repeat"
        )
    return space.within(Space.REPEATING_ORIENTATIONS)


def _refuse_window_options(graph: WindowGraph, tau: int | None, every: int) -> None:
    if tau not in (None, graph.tau) or every != 1:
        raise InputError(f"this graph has its window already (tau: {graph.tau}); --tau and --every are for a ts-DAG")


def _framed(series: tuple[str, ...], tau: int, knowledge: Knowledge, *, stationary: bool) -> tuple[bool, Knowledge]:
    """Where the knowledge does not make marks repeat, a stationary graph is the full graph that it draws."""
    knowledge.validate(series, tau)
    if not stationary or stays_stationary(knowledge.space):
        return stationary, knowledge
    require, forbid = (_repeats(patterns, tau) for patterns in (knowledge.require, knowledge.forbid))
    return False, Knowledge(knowledge.space, require, forbid, knowledge.max_degree)


def _framed_graph(graph: WindowGraph, knowledge: Knowledge) -> tuple[WindowGraph, Knowledge]:
    stationary, knowledge = _framed(graph.series, graph.tau, knowledge, stationary=graph.stationary)
    if stationary != graph.stationary:
        graph = WindowGraph.from_canonical(graph.series, graph.tau, graph.all_edges)
    return graph, knowledge


def _repeats(patterns: Iterable[Pattern], tau: int) -> Iterator[Pattern]:
    for pattern in patterns:
        left, arrow, right = pattern
        if arrow == CAUSES or left.lag is None or right.lag is None:
            yield pattern
            continue
        for shift in range(-min(left.lag, right.lag), tau - max(left.lag, right.lag) + 1):
            yield Pattern(left._replace(lag=left.lag + shift), arrow, right._replace(lag=right.lag + shift))


def _require_in_space(graph: WindowGraph, window: Window, space: Space) -> None:
    if space is Space.TS_DMAG and graph.stationary:
        if check(graph):
            return
    elif in_space(space, window):
        return
    verdict = check(graph)
    if space is Space.TS_DMAG:
        why = next(verdict.reasons())
    else:
        names = [
            property_.__name__.replace("equal_margins", "repeating_separating_sets") for property_ in space.properties
        ]
        why = next(f"{name.replace('_', ' ')} fails: {where}" for name in names if (where := verdict.violation(name)))
    raise InputError(f"the graph is outside the knowledge '{space}': {why}")


def _require_narrowing(series: tuple[str, ...], window: Window, knowledge: Knowledge) -> None:
    for fact, wanted in knowledge.facts(series):
        if bool(matches(fact, window, series)) != wanted:
            how = "is required but does not hold" if wanted else "is forbidden but holds"
            raise InputError(f"the graph is outside the knowledge: '{fact}' {how}")
