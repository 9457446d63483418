"""`exactkernel perceptron`."""

from typing import Any

import exactkernel as ek
from exactkernel.cli.command import command
from exactkernel.cli.inputs import at_option, data_options, labels_option, read_data
from exactkernel.display.result import Result


@command()
@data_options
@labels_option
@at_option
def perceptron(
    data: str | None,
    kernel: str | None,
    points: str | None,
    label: str | None,
    labels: str | None,
    **rest: Any,
) -> Result:
    """The kernel perceptron, update by update, or a proof that it never stops."""
    return ek.perceptron(kernel, *read_data(kernel, data, points, label, labels, labelled=True), **rest)
