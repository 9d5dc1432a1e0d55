"""sacct's own messages, in an export that was saved together with its standard error."""

import re

from slurm_releasable.trace.model import Trace

_MESSAGE = re.compile(r"^[ \t]*sacct: .*", re.M)
# Output is buffered and errors are not, so one can also land in the middle of a record.
_ERROR = re.compile(r"sacct: (?:error|fatal): (.{0,200})")


def without_messages(trace: Trace, text: str) -> str:
    """Their lines become blank, so that the others keep their numbers."""
    if "sacct: " not in text:
        return text
    if trace.export_error is None and (error := _ERROR.search(text)):
        trace.export_error = error[1]
        trace.note(f"sacct reported an error, so the export may be incomplete: {error[1]!r}")
    return _MESSAGE.sub("", text)
