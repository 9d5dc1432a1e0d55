"""Failures that are not our bugs. They print as a message, never as a traceback."""

import os


class ReleasableError(Exception):
    """Base of every failure that the command line reports in plain words."""

    exit_status = 2


class InputError(ReleasableError):
    """A file or an argument is wrong."""

    def __init__(
        self, cause: str, file: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        self.cause = cause
        self.file = None if file is None else os.fspath(file)
        self.line = line
        place = ":".join(str(part) for part in (self.file, line) if part is not None)
        super().__init__(f"{place}: {cause}" if place else cause)


class SetupError(ReleasableError):
    """The machine or the cluster cannot do what was asked: no Docker, a daemon that dies."""


class MissingToolError(SetupError):
    """Docker or a package is not there. pytest skips the test for it, except in CI."""


class CheckFailedError(ReleasableError):
    """The product ran, and an expectation or a promise did not hold."""

    exit_status = 1
