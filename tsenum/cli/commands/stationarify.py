import click

import tsenum
from tsenum.cli.inputs import GraphFile, graph_files
from tsenum.cli.output import json_option, print_graph


@click.command("stationarify")
@graph_files("file")
@json_option
def command(file: GraphFile, as_json: bool) -> None:
    """Keep the edges that repeat through the whole window.

    This is stat(G) of Def. 3.6. Each edge is listed once, ending at t.
    """
    for graph, is_stream in file.each(tsenum.stationarify):
        print_graph(graph, as_json, one_line=is_stream)
