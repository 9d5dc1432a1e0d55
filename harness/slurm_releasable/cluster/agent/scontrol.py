"""Keep one interactive scontrol alive: starting one costs ten times what a question does."""

import math
import os
import re
import select
import subprocess
import threading
import time

from . import pace

# A fresh scontrol reads slurm.conf anew and has nothing cached.
_LIFETIME_SECONDS = 3.0
_VERSION_LINE = re.compile(rb"slurm[\w-]* \d+\.\d+\.\S+\n(scontrol: )?\Z")
_LICENSE = re.compile(r"LicenseName=.*\n(?:    .*\n)+")
_SAME_LICENSES = re.compile(r"slurm_load_license error: Data has not changed.*\n")


class Scontrol:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._started = -math.inf
        self._round = 0
        self._licenses = ""

    def show(self, environment: dict[str, str], timeout: float) -> tuple[float, str | None]:
        """The time of asking, and the licenses, jobs and nodes; None if there is no answer."""
        with self._lock:
            if time.monotonic() - self._started > _LIFETIME_SECONDS * pace.slowness:
                self._restart(environment)
            asked = time.time()
            text = self._ask(timeout)
            if text is None:
                self._started = -math.inf
                return asked, None
            return asked, self._with_licenses(text)

    def _with_licenses(self, text: str) -> str:
        """scontrol asks only for changes to the licenses, and reports none as an error."""
        if _SAME_LICENSES.search(text):
            return _SAME_LICENSES.sub(lambda _: self._licenses, text)
        if "slurm_load_license error" not in text:
            self._licenses = "".join(_LICENSE.findall(text))
        return text

    def _restart(self, environment: dict[str, str]) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
        self._process = subprocess.Popen(
            ["stdbuf", "-oL", "scontrol"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment | {"SLURM_TIME_FORMAT": "%s", "TERM": "dumb"},
        )
        self._started = time.monotonic()

    def _ask(self, timeout: float) -> str | None:
        assert self._process and self._process.stdin and self._process.stdout
        # Changing the flags makes scontrol drop its cache. For root they show the same.
        self._round += 1
        flags = "all" if self._round % 2 else "hide"
        request = f"{flags}\ndetails\nshow licenses\nshow jobs\nshow nodes\nversion\n"
        try:
            os.write(self._process.stdin.fileno(), request.encode())
        except BrokenPipeError:
            return None
        answer = bytearray()
        # The limit is on silence: a busy machine takes long to print hundreds of jobs.
        while not _VERSION_LINE.search(answer[-80:]):
            if not select.select([self._process.stdout], [], [], timeout)[0]:
                return None
            if not (data := os.read(self._process.stdout.fileno(), 1 << 20)):
                return None
            answer += data
        return answer.decode(errors="replace")
