from __future__ import annotations

from typing import Any

import click

import tsenum
from tsenum.cli.class_options import answers, marks_only_option
from tsenum.cli.inputs import GraphFile, graph_files
from tsenum.cli.options import knowledge_options, time_limit_option
from tsenum.cli.output import answer, json_option, remark
from tsenum.cli.refinements import print_refinement
from tsenum.graphs import Graph


@click.command("refine")
@graph_files("file")
@marks_only_option
@click.option("--repair", is_flag=True, help="If nothing fits, make the fewest changes that help.")
@knowledge_options
@time_limit_option
@json_option
def command(file: GraphFile, as_json: bool, **options: Any) -> None:
    """What else a learned DPAG implies, or why it is impossible.

    Its heads and tails hold, and an unshielded triple that is not drawn as a collider is none, unless it
    touches an x or reads a *-> b o-* c. Each mark gained comes with its reason, as a comment.
    """
    always = True
    for refinement, is_stream in answers(file, _with_reasons, options):
        always &= bool(refinement)
        print_refinement(refinement, as_json, one_line=is_stream)
    if not always and options["repair"]:
        remark("No change to the graph helps: the knowledge contradicts itself.")
    elif not always:
        remark("--repair finds the fewest changes that make it fit.")
    answer(always)


def _with_reasons(graph: Graph, **options: Any) -> tsenum.Refinement:
    refinement = tsenum.refine(graph, **options)
    _ = refinement.gains, refinement.conflict
    return refinement
