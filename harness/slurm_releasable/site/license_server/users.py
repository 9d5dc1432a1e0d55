"""The people behind a server's user names."""

import contextlib
import functools
import pwd


@functools.lru_cache(maxsize=65536)
def uid_of(user: str) -> int | None:
    """On this host. Tries the name as given, in lower case, and without its domain."""
    bare = user.rpartition("\\")[2].partition("@")[0]
    for name in dict.fromkeys((user, user.lower(), bare, bare.lower())):
        with contextlib.suppress(KeyError, ValueError):
            return pwd.getpwnam(name).pw_uid
    return None
