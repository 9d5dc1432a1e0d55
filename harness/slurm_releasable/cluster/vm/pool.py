"""Share boots: a virtual machine runs one cluster at a time, and then waits for the next."""

import atexit
import contextlib
import threading
from pathlib import Path

from slurm_releasable.cluster.vm import inventory
from slurm_releasable.cluster.vm.machine import Machine
from slurm_releasable.cluster.vm.qemu import Qemu
from slurm_releasable.errors import SetupError

_LAST_LINES = 5


class Pool:
    """The machines that have one disk. They end with this process."""

    def __init__(self, qemu: Qemu, guest: Path, logs: Path) -> None:
        self.qemu = qemu
        self._guest = guest
        self._logs = logs
        self._idle: list[Machine] = []
        self._lock = threading.Lock()
        atexit.register(self.close)

    def take(self) -> Machine:
        with self._lock:
            if self._idle:
                return self._idle.pop()
        return self._boot()

    def give_back(self, machine: Machine) -> None:
        """A machine that cannot be emptied is ended."""
        inventory.unregister(machine.folder)
        try:
            machine.tell("destroy")
        except SetupError:
            machine.stop()
        else:
            with self._lock:
                self._idle.append(machine)

    def warm_up(self) -> None:
        """Boot one now, so that a guest that does not boot is reported once."""
        self._idle.append(self._boot())

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _boot(self) -> Machine:
        try:
            machine = Machine.start(self.qemu, self._guest)
        except OSError as error:
            raise SetupError(f"cannot start a virtual machine: {error}") from None
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(machine.stop)
            try:
                machine.tell("hello")
            except SetupError as error:
                raise SetupError(self._describe_failure(machine, error)) from None
            on_failure.pop_all()
        return machine

    def _describe_failure(self, machine: Machine, cause: SetupError) -> str:
        console = machine.console()
        saved = self._logs / machine.folder.name / "console.log"
        try:
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(console, encoding="utf-8")
            where = f"Its console log is {saved}"
        except OSError as error:
            where = f"Its console log cannot be saved as {saved}: {error.strerror}"
        # A panic's own line says more than the stack that follows it.
        lines = console.partition("CPU: ")[0].rpartition("\n")[0].splitlines()[-_LAST_LINES:]
        return "\n    ".join([f"the virtual machine did not boot: {cause}. {where}", *lines])
