"""From what a user gives (a ts-DAG, a DMAG or a DPAG, and knowledge) to the family of graphs that it stands for."""

from collections.abc import Iterable, Iterator

from tsenum.classes.family import Family
from tsenum.classes.sketch import Sketch, Triple, require_window
from tsenum.deadline import Deadline
from tsenum.errors import InputError
from tsenum.graphs import Graph, TsDag, WindowGraph
from tsenum.graphs.patterns import CAUSES, Pattern
from tsenum.theory.knowledge import Knowledge, Space, in_space, matches
from tsenum.theory.marginalization import marginalize, stationarify
from tsenum.theory.masks import mixed_of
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
    if isinstance(graph, TsDag):
        if tau is None:
            raise InputError("this is a ts-DAG, so it needs a window: give tau (--tau)")
        dmag = marginalize(graph, tau, every=every, stationary=stationary)
    else:
        _refuse_window_options(graph, tau, every)
        if not require_window(graph).is_mixed:
            raise InputError("this graph has an o or x, so it is no DMAG; `refine` finds what else a DPAG implies")
        dmag = graph
        if stationary and not dmag.stationary:
            _require_in_space(dmag, Window(mixed_of(dmag), len(dmag.series)), knowledge.space)
            dmag = stationarify(dmag)
    dmag, knowledge = _framed(dmag, knowledge)
    window = Window(mixed_of(dmag), len(dmag.series))
    if not isinstance(graph, TsDag):
        _require_in_space(dmag, window, knowledge.space)
    _require_narrowing(dmag, window, knowledge)
    if knowledge.space in (Space.PAST_REPEATING, Space.NECESSARY):
        # The whole class has what these add (Sec. 4.2).
        knowledge = with_space(knowledge, Space.REPEATING_ANCESTRY)
    deadline.check()
    sketch = Sketch.of_class(window.graph, dmag.series, stationary=dmag.stationary)
    if crowded := sketch.crowded(knowledge.max_degree):
        raise InputError(f"the graph is outside the knowledge: {crowded}")
    return Family(sketch, knowledge, deadline, engine, known=window.graph)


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
    dpag, knowledge = _framed(require_window(graph), knowledge)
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


def _framed(graph: WindowGraph, knowledge: Knowledge) -> tuple[WindowGraph, Knowledge]:
    """Where the knowledge does not make marks repeat, a stationary graph is the full graph that it draws."""
    knowledge.validate(graph.series, graph.tau)
    if not graph.stationary or stays_stationary(knowledge.space):
        return graph, knowledge
    require, forbid = (_repeats(patterns, graph.tau) for patterns in (knowledge.require, knowledge.forbid))
    full = WindowGraph.from_canonical(graph.series, graph.tau, graph.all_edges)
    return full, Knowledge(knowledge.space, require, forbid, knowledge.max_degree)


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


def _require_narrowing(graph: WindowGraph, window: Window, knowledge: Knowledge) -> None:
    for fact, wanted in knowledge.facts(graph.series):
        if bool(matches(fact, window, graph.series)) != wanted:
            how = "is required but does not hold" if wanted else "is forbidden but holds"
            raise InputError(f"the graph is outside the knowledge: '{fact}' {how}")
