"""Sort more than fits in memory."""

import contextlib
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from typing import TypeVar

from slurm_releasable.errors import InputError

_T = TypeVar("_T")


def temporary_database() -> sqlite3.Connection:
    """With no name, SQLite uses a private temporary file, and only once its cache is full."""
    return sqlite3.connect("", check_same_thread=False)


@contextlib.contextmanager
def writing_temporary_file() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        cause = (
            f"cannot sort the log in a temporary file: {error}; set TMPDIR to a folder with room"
        )
        raise InputError(cause) from None


def sorted_on_disk(items: Iterable[tuple[float, int, _T]]) -> Iterator[_T]:
    """The last part of each item, in the order of the first two."""
    with writing_temporary_file(), contextlib.closing(temporary_database()) as database:
        database.execute("CREATE TABLE items (first, second, item)")
        rows = ((first, second, pickle.dumps(item)) for first, second, item in items)
        database.executemany("INSERT INTO items VALUES (?, ?, ?)", rows)
        database.execute("CREATE INDEX sorted ON items (first, second)")
        for (item,) in database.execute("SELECT item FROM items ORDER BY first, second"):
            yield pickle.loads(item)
