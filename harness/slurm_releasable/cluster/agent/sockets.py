"""Ask the kernel about TCP connections, as sock_diag(7) describes."""

import socket
import struct
from collections.abc import Iterator

_NETLINK_SOCK_DIAG, _BY_FAMILY, _DUMP_REQUEST = 4, 20, 0x301
_ESTABLISHED, _TCP_INFO = 1, 2
_HEADER = struct.Struct("=IHHII")
_LOCAL_PORT_AT, _INODE_AT, _ATTRIBUTES_AT, _BYTES_RECEIVED_AT = 4, 68, 72, 128


def _established() -> Iterator[bytes]:
    request = struct.pack(
        "=BBBxI48x", socket.AF_INET, socket.IPPROTO_TCP, 1 << (_TCP_INFO - 1), 1 << _ESTABLISHED
    )
    header = _HEADER.pack(_HEADER.size + len(request), _BY_FAMILY, _DUMP_REQUEST, 0, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(header + request)
        while True:
            answer = kernel.recv(1 << 16)
            while answer:
                size, kind, *_ = _HEADER.unpack_from(answer)
                if kind != _BY_FAMILY:  # the end, or an error
                    return
                yield answer[_HEADER.size : size]
                answer = answer[(size + 3) & ~3 :]


def _bytes_received(connection: bytes) -> int | None:
    at = _ATTRIBUTES_AT
    while at < len(connection):
        size, kind = struct.unpack_from("=HH", connection, at)
        if kind == _TCP_INFO:
            return int(struct.unpack_from("=Q", connection, at + 4 + _BYTES_RECEIVED_AT)[0])
        at += (size + 3) & ~3
    return None


def has_silent_client(port: int) -> bool:
    """Whether the server on this port has accepted a connection on which nothing has come."""
    try:
        connections = list(_established())
    except OSError:  # Some sandboxes have no sock_diag.
        return False
    return any(
        struct.unpack_from("!H", each, _LOCAL_PORT_AT)[0] == port
        and struct.unpack_from("=I", each, _INODE_AT)[0]  # it gets one when it is accepted
        and _bytes_received(each) == 0
        for each in connections
    )
