"""The errors that users are meant to read. The command line prints them as one line."""


class InputError(ValueError):
    """A table, model file, folder or option that cannot be used as given (exit status 2)."""


class ToolError(RuntimeError):
    """An outside program that is missing or that failed (exit status 1)."""
