"""`exactkernel check`."""

import click

import exactkernel as ek
from exactkernel.cli.command import command
from exactkernel.display.result import Result


@command()
@click.argument("files", type=click.Path(), nargs=-1, required=True)
@click.option(
    "--setup",
    type=click.Path(),
    metavar="FILE",
    help="Read first: a .setup file of directives, or a document.",
)
@click.option("--strict", is_flag=True, help="Status 3 if any claim is undecided or unchecked.")
@click.option("-v", "--verbose", is_flag=True, help="Say why each unchecked formula was not checked.")
@click.option("--allow-empty", is_flag=True, help="Status 0, not 3, if there is no claim to check.")
def check(
    files: tuple[str, ...], setup: str | None, strict: bool, verbose: bool, allow_empty: bool
) -> Result:
    """Find the wrong equations in Markdown, Quarto, LaTeX and notebook files, or in folders of them."""
    result: Result = ek.check(files, setup, strict, verbose, allow_empty)
    return result
