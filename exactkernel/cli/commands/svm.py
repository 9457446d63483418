"""`exactkernel svm`."""

from typing import Any

import click

import exactkernel as ek
from exactkernel.cli.command import command
from exactkernel.cli.inputs import at_option, data_options, labels_option, read_data
from exactkernel.display.result import Result


@command()
@data_options
@labels_option
@click.option(
    "-C", "C", metavar="C", help="The bound on α, for a soft margin. Without it the margin is hard."
)
@at_option
@click.option("--alpha", metavar="ALPHA", help="Judge these multipliers, such as '1/4, 0, 1/4'.")
@click.option("--weights", metavar="W", help="Judge this weight vector.")
@click.option("--bias", metavar="B", help="Judge this bias.")
def svm(
    data: str | None,
    kernel: str | None,
    points: str | None,
    label: str | None,
    labels: str | None,
    **rest: Any,
) -> Result:
    """The exact support vector machine, with its bias and KKT certificate."""
    return ek.svm(kernel, *read_data(kernel, data, points, label, labels, labelled=True), **rest)
