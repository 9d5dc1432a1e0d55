"""Carry many streams over the virtual machine's one port. Both ends run this."""

import os
import select
import struct
from collections.abc import Callable

_HEADER = struct.Struct("!BII")
_OPEN, _DATA, _CLOSE = range(3)
_CHUNK = 1 << 16
_MOST_UNSENT = 1 << 20


class Multiplexer:
    """It never blocks, so a reader that stalls holds up no other stream."""

    def __init__(self, port: int, on_open: Callable[[], int] | None = None) -> None:
        """`on_open` gives a descriptor for a stream that the other end has opened."""
        os.set_blocking(port, False)
        self._port = port
        self._on_open = on_open
        self._received = bytearray()
        self._unsent = {port: bytearray()}
        self._streams: dict[int, int] = {}
        self._ending: set[int] = set()
        self._opened = 0

    def open(self, descriptor: int) -> None:
        self._opened += 1
        self._add(self._opened, descriptor)
        self._send(_OPEN, self._opened)

    def send_first(self, data: bytes) -> None:
        """What the other end reads before it starts its own multiplexer."""
        self._unsent[self._port] += data

    def run(self, others: list[int]) -> int | None:
        """Until one of the others is readable, which is returned, or the port has closed."""
        while True:
            has_room = len(self._unsent[self._port]) < _MOST_UNSENT
            sources = [self._port, *others, *(self._streams.values() if has_room else ())]
            sinks = [descriptor for descriptor, data in self._unsent.items() if data]
            readable, writable, _ = select.select(sources, sinks, [])
            for descriptor in writable:
                self._write(descriptor)
            for number, descriptor in list(self._streams.items()):
                if descriptor in readable:
                    self._forward(number, descriptor)
            if self._port in readable and not self._receive():
                return None
            for descriptor in others:
                if descriptor in readable:
                    return descriptor

    def close(self) -> None:
        for descriptor in self._unsent:
            os.close(descriptor)

    def _add(self, number: int, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self._streams[number] = descriptor
        self._unsent[descriptor] = bytearray()

    def _send(self, kind: int, number: int, data: bytes = b"") -> None:
        self._unsent[self._port] += _HEADER.pack(kind, number, len(data)) + data

    def _end(self, number: int) -> None:
        """Close the stream once it has got all that came for it."""
        self._ending.add(descriptor := self._streams.pop(number))
        self._write(descriptor)

    def _write(self, descriptor: int) -> None:
        data = self._unsent[descriptor]
        try:
            del data[: os.write(descriptor, data[:_CHUNK])]
        except BlockingIOError:
            return
        except OSError:  # Reading will show that it has closed.
            data.clear()
        if descriptor in self._ending and not data:
            self._ending.remove(descriptor)
            del self._unsent[descriptor]
            os.close(descriptor)

    def _forward(self, number: int, descriptor: int) -> None:
        if data := _read(descriptor):
            self._send(_DATA, number, data)
        elif data is not None:
            self._send(_CLOSE, number)
            self._end(number)

    def _receive(self) -> bool:
        if (data := _read(self._port)) == b"":
            return False
        self._received += data or b""
        while len(self._received) >= _HEADER.size:
            kind, number, size = _HEADER.unpack_from(self._received)
            if len(self._received) < (end := _HEADER.size + size):
                break
            if kind == _OPEN and self._on_open:
                self._add(number, self._on_open())
            elif kind == _DATA and number in self._streams:
                self._unsent[self._streams[number]] += self._received[_HEADER.size : end]
            elif number in self._streams:
                self._end(number)
            del self._received[:end]
        return True


def _read(descriptor: int) -> bytes | None:
    """Empty at the end, and None if nothing has come."""
    try:
        return os.read(descriptor, _CHUNK)
    except BlockingIOError:
        return None
    except OSError:
        return b""
