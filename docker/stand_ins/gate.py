"""`gate NAME [COMMAND...]` waits while a scenario keeps that gate closed, then runs the command.

As a hook, Prolog or Epilog it keeps a job in one phase for exactly as long as the scenario wants.
"""

import os
import sys
import time

from stand_ins.common import FOLDER, record


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit("usage: gate NAME [COMMAND...]")
    name, command = sys.argv[1], sys.argv[2:]
    record("gate", name=name)
    while os.access(f"{FOLDER}/closed-{name}", os.F_OK):
        time.sleep(0.1)
    if command:
        os.execvp(command[0], command)
