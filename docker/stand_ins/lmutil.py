"""`lmutil lmstat` and `lmutil lmremove -h` for the stand-in server, in FlexNet's format."""

import os
import sys
import time
from typing import Any

from stand_ins.common import Client

_BANNER = "lmutil - a stand-in for tests, not FlexNet's own"
_GARBLED = b"<html>\xff\x00 502 Bad Gateway: 20 of 20 free</html>\n"
_USAGE = """\
usage: lmutil lmstat [-c PORT@HOST] [-a | -f FEATURE]
       lmutil lmremove [-c PORT@HOST] -h FEATURE HOST PORT HANDLE"""
_DOWN = (
    "Error getting status: Cannot connect to license server system. "
    '(-15,570:115 "Operation now in progress")'
)


def _take_option(words: list[str], name: str) -> str | None:
    if name not in words[:-1]:
        return None
    index = words.index(name)
    del words[index]
    return words.pop(index)


def _licenses(count: int) -> str:
    return f"{count} license{'' if count == 1 else 's'}"


def _who(entry: dict[str, Any], status: dict[str, Any]) -> str:
    """A job's user and host are spelled as the conditions say, such as `{HOST}.example.com`."""
    names = {"user": entry["user"], "host": entry["host"]}
    if entry.get("job"):
        words = names | {key.upper(): name.upper() for key, name in names.items()}
        names = {key: status.get(f"{key}_as", f"{{{key}}}").format(**words) for key in names}
    return f"{names['user']} {names['host']} /dev/tty (v1.0)"


def _details(checkout: dict[str, Any], status: dict[str, Any]) -> str:
    text = ""
    if status.get("start_times", True):
        text += time.strftime(", start %a %-m/%-d %-H:%M", time.localtime(checkout["since"]))
    if checkout["count"] > 1:
        text += f", {checkout['count']} licenses"
    if status.get("pids") and "pid" in checkout:
        text += f", PID: {checkout['pid']}"
    if checkout.get("lingers") and status.get("linger"):
        text += f" (linger: {status['linger']:.0f})"
    return text


def _feature_lines(feature: str, status: dict[str, Any], server: str) -> list[str]:
    port, _, host = server.partition("@")
    outside, reserved, queued = (
        status.get(kind, {}).get(feature, 0) for kind in ("outside", "reserved", "queued")
    )
    checkouts = [each for each in status["checkouts"] if each["feature"] == feature]
    if outside:
        desk = {"user": "carol", "host": "desk1", "handle": 99, "since": status["started"]}
        checkouts.append(desk | {"count": outside})
    queue = [each for each in status["queue"] if feature in each["tokens"]]
    if queued:
        queue.append({"user": "dave", "host": "desk2", "handle": 98, "tokens": {feature: queued}})

    def place(entry: dict[str, Any]) -> str:
        return f"    {_who(entry, status)} ({host}/{port} {entry['handle']})"

    users = [place(each) + _details(each, status) for each in checkouts]
    if reserved:
        users.append(
            f"\t{reserved} RESERVATION{'s' * (reserved > 1)} for GROUP cad ({host}/{port})"
        )
    users += [f"{place(each)} queued for {_licenses(each['tokens'][feature])}" for each in queue]
    total, used = status["pools"][feature], sum(each["count"] for each in checkouts) + reserved
    totals = f"(Total of {_licenses(total)} issued;  Total of {_licenses(used)} in use)"
    heading = [f'  "{feature}" v1.0, vendor: standin', "  floating license", ""]
    return [f"Users of {feature}:  {totals}", "", *([*heading, *users, ""] if users else [])]


def _status_lines(status: dict[str, Any], server: str, only: str | None) -> list[str]:
    host = server.partition("@")[2]
    daemon = "The desired vendor daemon is down. (-97,121)" if status.get("down") else "UP v11.19.0"
    lines = [
        f"License server status: {server}",
        f"    License file(s) on {host}: /opt/licenses/standin.lic:",
        "",
        f"{host}: license server UP (MASTER) v11.19.0",
        "",
        f"Vendor daemon status (on {host}):",
        "",
        f"   standin: {daemon}",
        "Feature usage info:",
        "",
    ]
    for feature in status.get("pools", ()):
        if only in (None, feature):
            lines += _feature_lines(feature, status, server)
    return lines


def _ask(server: str, request: str, **fields: object) -> dict[str, Any]:
    try:
        return Client(server).ask(request, **fields)
    except (OSError, ValueError):
        return {"down": True}


def _print_status(server: str, only: str | None) -> None:
    """The real one may exit 0 when the server is down, so this one does."""
    status = _ask(server, "status")
    # A late answer tells what was so when it was asked for.
    time.sleep(status.get("delay") or 0)
    state = status.get("state")
    if state == "garbled":
        sys.stdout.buffer.write(_GARBLED)
    elif state != "empty":
        print(_BANNER)
        print(time.strftime("Flexible License Manager status on %a %-m/%-d/%Y %H:%M\n"))
        down = status.get("down") and state != "vendor-down"
        text = _DOWN if down else "\n".join(_status_lines(status, server, only))
        print(text)
        while state == "flood":
            print(text * 1000)


def main() -> None:
    words = sys.argv[1:]
    server = _take_option(words, "-c") or os.environ["STAND_IN_SERVER"]
    if words[:1] == ["lmstat"]:
        _print_status(server, _take_option(words, "-f"))
        return
    print(_BANNER)
    if words[:2] == ["lmremove", "-h"] and len(words) == 6 and words[5].isdigit():
        answer = _ask(server, "remove", feature=words[2], handle=int(words[5]))
        if answer:
            sys.exit(f"lmremove: {answer.get('error', _DOWN)}")
    else:
        sys.exit(_USAGE)
