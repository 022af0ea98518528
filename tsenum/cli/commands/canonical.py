import click

import tsenum
from tsenum.cli.inputs import GraphFile, graph_files
from tsenum.cli.output import json_option, print_graph


@click.command("canonical")
@graph_files("file")
@click.option("--latents", is_flag=True, help="Spell out each <-> as a latent series.")
@json_option
def command(file: GraphFile, latents: bool, as_json: bool) -> None:
    """The canonical ts-DAG of a window graph.

    Its links are the edges that repeat through the whole window (Def. 3.15).
    """
    for dag, is_stream in file.each(lambda graph: tsenum.canonical(graph, latents=latents)):
        print_graph(dag, as_json, one_line=is_stream)
