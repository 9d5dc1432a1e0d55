"""Whether Slurm can read its files as they were saved. Our own reader forgives more than it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from slurm_releasable.site.doctor.finding import ERROR, Finding

_SAVE = "Save it as plain UTF-8 text, with no byte order mark."
# What the whole file is comes first, since it explains whatever else would be found.
_FAULTS = (
    (rb"\A\x1f\x8b", "Slurm cannot read a gzipped file.", "Unpack it with gunzip."),
    (rb"\x00", "Slurm cannot read UTF-16, or any other text with zero bytes.", _SAVE),
    (
        rb"\r(?=[ \t]*\S)",
        "Slurm does not take a carriage return alone for the end of a line.",
        "Save the file with LF or CRLF line ends.",
    ),
    (rb"(?m)^[^#\n]*\xef\xbb\xbf", "Slurm cannot read a byte order mark.", _SAVE),
    (rb"(?m)^\x1a", "Slurm cannot read the Ctrl-Z that ends a DOS file.", "Remove it."),
    (
        rb'(?m)^(?:[^#"\n]|"[^"\n]*")*?(?:\xc2|(?<![\x80-\xff]))\xa0',
        "Slurm does not take a no-break space for a space.",
        "Retype the spaces on this line.",
    ),
)


def check(files: Iterable[str]) -> Iterator[Finding]:
    """The first fault of each file."""
    # A pipe cannot be read a second time.
    for path in filter(Path.is_file, map(Path, dict.fromkeys(files))):
        data = path.read_bytes()
        for pattern, message, fix in _FAULTS:
            if found := re.search(pattern, data):
                line = data.count(b"\n", 0, found.start()) + 1
                yield Finding(ERROR, "syntax", message, fix, str(path), line)
                break
