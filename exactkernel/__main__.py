"""`python -m exactkernel`."""

from exactkernel.cli.main import main

main(prog_name="exactkernel")
