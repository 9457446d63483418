"""The `exactkernel` command: arguments in, results out, and no mathematics."""
