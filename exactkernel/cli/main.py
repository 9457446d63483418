"""The command group."""

import importlib
import pkgutil

import click

from exactkernel.cli import commands


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exactkernel")
def main() -> None:
    """Exact answers, with proofs, about kernels and kernel methods.

    Exit status: 0 proved or solved, 1 refuted, 2 bad input, 3 undecided or out of time, 4 our own bug.
    """


for module in pkgutil.iter_modules(commands.__path__, commands.__name__ + "."):
    for value in vars(importlib.import_module(module.name)).values():
        if isinstance(value, click.Command):
            main.add_command(value)
