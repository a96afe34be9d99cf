"""One module for each command.

A module defines a Typer function called `command`, and gives it its own name, less any trailing
underscore. All are imported for `--help`, so each imports NumPy and the rest inside that function.
"""
