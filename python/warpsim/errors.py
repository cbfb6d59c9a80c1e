"""One exception for each status of the library."""


class Error(Exception):
    """The base of warpsim's exceptions. `outcome` is the label of a sweep's row."""

    outcome = "failed"


class InputError(Error, ValueError):
    """A bad file, profile or kernel argument."""

    outcome = "bad input"


class UsageError(InputError):
    """A call or an option that makes no sense."""


class LaunchError(Error):
    """The launch would fail on that GPU."""

    outcome = "illegal"


class CompileError(Error):
    """The compiler rejected the source."""

    outcome = "uncompilable"


class UnsupportedError(Error):
    """Valid code that warpsim cannot model."""

    outcome = "unmodelled"


class BudgetError(UnsupportedError):
    """No estimate was possible within the work budget."""


class MissingToolkitError(Error):
    """A program of the CUDA toolkit is needed and absent."""
