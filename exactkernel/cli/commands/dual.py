"""`exactkernel dual`."""

from typing import Any

import click

import exactkernel as ek
from exactkernel.cli.command import command
from exactkernel.cli.inputs import at_option, data_options, labels_option, read_data
from exactkernel.display.result import Result


@command()
@data_options
@labels_option
@click.option("--weights", metavar="W", help="Find β from this weight vector, in place of targets.")
@click.option("--beta", metavar="BETA", help="Use these coefficients, in place of targets.")
@click.option("--bias", default="0", metavar="B", help="The constant b of the predictor.")
@at_option
def dual(
    data: str | None,
    kernel: str | None,
    points: str | None,
    label: str | None,
    labels: str | None,
    **rest: Any,
) -> Result:
    """The dual coefficients and the closed form of the predictor."""
    from_targets = rest["weights"] is None and rest["beta"] is None
    rows, targets = read_data(kernel, data, points, label, labels, labelled=from_targets)
    return ek.dual(kernel, rows, targets if from_targets else labels, **rest)
