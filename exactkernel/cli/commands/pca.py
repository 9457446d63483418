"""`exactkernel pca`."""

from typing import Any

import click

import exactkernel as ek
from exactkernel.cli.command import command
from exactkernel.cli.inputs import at_option, data_options, read_data
from exactkernel.display.result import Result


@command()
@data_options
@click.option("--components", type=click.IntRange(0), default=2, show_default=True, help="How many to give.")
@at_option
def pca(data: str | None, kernel: str | None, points: str | None, label: str | None, **rest: Any) -> Result:
    """Kernel PCA: the spectrum of the centred Gram matrix, and the leading components."""
    return ek.pca(kernel, read_data(kernel, data, points, label, None, labelled=False)[0], **rest)
