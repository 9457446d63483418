"""One module for each command, or family of commands. `main` finds them here."""
