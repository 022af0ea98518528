from functools import partial
from typing import Any

import click

import tsenum
from tsenum.cli.class_options import answers, class_options, reading_options
from tsenum.cli.inputs import GraphFile, graph_files
from tsenum.cli.output import json_option, print_json


@click.command("ancestor")
@graph_files("file")
@click.argument("u")
@click.argument("v")
@class_options
@reading_options
@json_option
def command(file: GraphFile, u: str, v: str, as_json: bool, **options: Any) -> None:
    """Is U a cause of V always, never or sometimes in the class?

    U and V are vertices such as 'X[t-1]', adjacent or not. FILE is read as by `members`. The answer comes with
    a witness for each case that occurs.
    """
    for result, _ in answers(file, partial(tsenum.ancestor, u=u, v=v), options):
        witnesses = {"holds_in": result.holds_in, "fails_in": result.fails_in}
        if as_json:
            shown = {key: witness and tsenum.to_json(witness) for key, witness in witnesses.items()}
            print_json({"ancestor": result.ancestor, **shown})
            continue
        print(result.ancestor)
        for verb, witness in zip(("is a cause", "is no cause"), witnesses.values(), strict=True):
            if witness:
                print(f"  {result.cause} {verb} of {result.effect} in: {witness}")
