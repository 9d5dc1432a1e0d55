"""Read the Slurm release that a plugin was built for, without loading it."""

import struct
from pathlib import Path

from slurm_releasable.errors import InputError

_MAX_BYTES = 256 * 1024 * 1024
_DYNAMIC_SYMBOLS = 11


def plugin_version(path: Path) -> str:
    """Such as `24.11.5`, from the symbol that Slurm itself checks."""
    try:
        with path.open("rb") as stream:
            number = _read_word(stream.read(_MAX_BYTES), b"plugin_version")
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", path) from None
    except (ValueError, IndexError, OverflowError, struct.error):
        raise InputError("not a Slurm plugin, or damaged: no plugin_version", path) from None
    return f"{number >> 16 & 255}.{number >> 8 & 255:02}.{number & 255}"


def _read_word(image: bytes, symbol: bytes) -> int:
    # Slurm's daemons are 64-bit programs.
    if image[:5] != b"\x7fELF\x02":
        raise ValueError("not 64-bit ELF")
    order = "<" if image[5] == 1 else ">"
    table, entry_size, count = struct.unpack_from(f"{order}Q10xHH", image, 0x28)
    # (type, address, file offset, size, linked section)
    sections = [
        struct.unpack_from(f"{order}4xI8xQQQI", image, table + index * entry_size)
        for index in range(count)
    ]
    for kind, _, offset, size, link in sections:
        if kind != _DYNAMIC_SYMBOLS:
            continue
        names = sections[link][2]
        for name, home, address in struct.iter_unpack(f"{order}I2xHQ8x", image[offset:][:size]):
            if home and image.startswith(symbol + b"\0", names + name):
                position = sections[home][2] + address - sections[home][1]
                return int(struct.unpack_from(f"{order}I", image, position)[0])
    raise ValueError("no such symbol")
