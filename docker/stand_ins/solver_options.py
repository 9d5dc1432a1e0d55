"""The solver's command line, and the tokens that Slurm granted its job."""

import argparse
import os
import re
import signal
import subprocess
import time

_DEVICE_GRES = {"gpu", "mps", "shard", "nic"}


def _signal(name: str) -> int:
    return int(signal.Signals[f"SIG{name.upper().removeprefix('SIG')}"])


def parse_tokens(text: str) -> dict[str, int]:
    """`abaqus@flex:5,gres/license:cfd:2` as {"abaqus": 5, "cfd": 2}."""
    tokens: dict[str, int] = {}
    for item in re.split("[,;]", text):
        parts = re.split("[:=]", re.sub(r"^gres[/:]|\(.*", "", item))
        count = int(parts.pop()) if len(parts) > 1 and parts[-1].isdigit() else 1
        if parts[0] and parts[0] not in _DEVICE_GRES and count:
            feature = parts[-1].partition("@")[0]
            tokens[feature] = tokens.get(feature, 0) + count
    return tokens


def granted_tokens() -> dict[str, int]:
    job = os.environ.get("SLURM_JOB_ID")
    if not job:
        return {}
    command = ["scontrol", "--details", "show", "job", job]
    while (shown := subprocess.run(command, capture_output=True, check=False)).returncode:
        time.sleep(0.5)
    # An array's own id also lists its other tasks.
    records = re.split(r"(?m)^(?=JobId=)", shown.stdout.decode(errors="replace"))
    own = next(record for record in records if record.startswith(f"JobId={job} "))
    fields = dict(reversed(re.findall(r"\s(\w+)=(\S*)", own.partition("\n")[2])))
    licenses = parse_tokens(fields.get("LicensesAlloc") or fields.get("Licenses", ""))
    nodes = int(fields["NumNodes"].partition("-")[0])
    per_node = parse_tokens(fields.get("TresPerNode", ""))
    return licenses | {feature: count * nodes for feature, count in per_node.items()}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("solver", description="A stand-in for a licensed solver.")
    add = parser.add_argument
    add("--work", type=float, metavar="SECONDS", help="work to do; default: until told to finish")
    add("--tokens", type=parse_tokens, help="FEATURE:COUNT,...; default: what Slurm granted")
    add("--lets-go", choices=["tstp", "command", "signal", "never"], default="tstp")
    add("--delay", type=float, default=0, metavar="SECONDS", help="let go this much later")
    add("--wind-down", type=float, metavar="SECONDS", help="work on after `abaqus suspend` returns")
    add("--job", help="its name for `abaqus suspend job=NAME`; default: the Slurm job's name")
    add("--release-signal", type=_signal, default="USR1", help="for --lets-go signal")
    add("--acquire-signal", type=_signal, default="CONT", help="for --lets-go signal")
    add("--when-refused", choices=["wait", "queue", "die"], default="wait")
    add("--reconnect", type=float, default=2, metavar="SECONDS", help="after a server's restart")
    add("--exit-on-suspend", action="store_true", help="exit with 0 on SIGTSTP")
    add("--heartbeat", type=float, metavar="SECONDS", help="die after a longer stop than this")
    add("--memory", type=int, metavar="MB", help="fill this much, and check it after a resume")
    add("--pin", action="store_true", help="lock that memory, as only root may by default")
    return parser.parse_args()
