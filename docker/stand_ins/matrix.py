"""The solver's memory: data of its own, which must be the same after each suspension."""

import mmap
import os

_MB = 1 << 20
_MB_AT_ONCE = 32
"""Little enough for the solver to answer a signal in time, even under emulation."""


class Matrix:
    def __init__(self, megabytes: int, pinned: bool) -> None:
        self.megabytes = self._next = megabytes
        self._noise = os.urandom(4099) * (_MB // 4099 + 3)
        self._data = mmap.mmap(-1, megabytes * _MB, flags=mmap.MAP_PRIVATE)
        for index in range(megabytes):
            self._data.write(self._row(index))
        if pinned:
            import ctypes  # It is slow to load, and every solver would.

            start = ctypes.byref(ctypes.c_char.from_buffer(self._data))
            if ctypes.CDLL(None, use_errno=True).mlock(start, ctypes.c_size_t(len(self._data))):
                raise OSError(f"cannot lock {megabytes} MB: {os.strerror(ctypes.get_errno())}")

    @property
    def is_checked(self) -> bool:
        return self._next == self.megabytes

    def doubt(self) -> None:
        self._next = 0

    def check_some(self) -> bool:
        """Whether the next part is intact. Reading it also brings it back from swap."""
        rows = range(self._next, min(self._next + _MB_AT_ONCE, self.megabytes))
        self._next = rows.stop
        return all(self._data[i * _MB : (i + 1) * _MB] == self._row(i) for i in rows)

    def _row(self, index: int) -> bytes:
        """The noise repeats at a prime, so that pages differ from their neighbors."""
        return self._noise[index % 4099 :][:_MB]
