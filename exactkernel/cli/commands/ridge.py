"""`exactkernel ridge`."""

from typing import Any

import click

import exactkernel as ek
from exactkernel.cli.command import command
from exactkernel.cli.inputs import at_option, data_options, labels_option, read_data
from exactkernel.display.result import Result


@command()
@data_options
@labels_option
@click.option("--lambda", "lambda_", required=True, metavar="L", help="The penalty, or the noise variance.")
@at_option
def ridge(
    data: str | None,
    kernel: str | None,
    points: str | None,
    label: str | None,
    labels: str | None,
    **rest: Any,
) -> Result:
    """Kernel ridge regression, with the Gaussian-process mean and variance."""
    return ek.ridge(kernel, *read_data(kernel, data, points, label, labels, labelled=True), **rest)
