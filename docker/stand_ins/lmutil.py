"""`lmutil lmstat` and `lmutil lmremove -h` for the stand-in server, in FlexNet's format."""

import os
import sys
import time
from typing import Any

from stand_ins.common import Client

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


def _feature_lines(feature: str, status: dict[str, Any], server: str) -> list[str]:
    port, _, host = server.partition("@")
    outside, reserved, queued = (
        status.get(kind, {}).get(feature, 0) for kind in ("outside", "reserved", "queued")
    )
    checkouts = [each for each in status["checkouts"] if each["feature"] == feature]
    if outside:
        desk = {"user": "carol", "host": "desk1", "handle": 99, "since": time.time()}
        checkouts.append(desk | {"count": outside})
    users = []
    for each in checkouts:
        since = time.strftime("%a %-m/%-d %-H:%M", time.localtime(each["since"]))
        count = f", {each['count']} licenses" if each["count"] > 1 else ""
        who = f"{each['user']} {each['host']} /dev/tty"
        users.append(f"    {who} (v1.0) ({host}/{port} {each['handle']}), start {since}{count}")
    if reserved:
        users.append(
            f"\t{reserved} RESERVATION{'s' * (reserved > 1)} for GROUP cad ({host}/{port})"
        )
    if queued:
        who = "dave desk2 /dev/tty"
        users.append(f"    {who} (v1.0) ({host}/{port} 98) queued for {_licenses(queued)}")
    total, used = status["pools"][feature], sum(each["count"] for each in checkouts) + reserved
    totals = f"(Total of {_licenses(total)} issued;  Total of {_licenses(used)} in use)"
    heading = [f'  "{feature}" v1.0, vendor: standin', "  floating license", ""]
    return [f"Users of {feature}:  {totals}", "", *([*heading, *users, ""] if users else [])]


def _status_lines(status: dict[str, Any], server: str, only: str | None) -> list[str]:
    host = server.partition("@")[2]
    lines = [
        f"License server status: {server}",
        f"    License file(s) on {host}: /opt/licenses/standin.lic:",
        "",
        f"{host}: license server UP (MASTER) v11.19.0",
        "",
        f"Vendor daemon status (on {host}):",
        "",
        "   standin: UP v11.19.0",
        "Feature usage info:",
        "",
    ]
    for feature in status["pools"]:
        if only in (None, feature):
            lines += _feature_lines(feature, status, server)
    return lines


def _ask(server: str, request: str, **fields: object) -> dict[str, Any]:
    try:
        return Client(server).ask(request, **fields)
    except (OSError, ValueError):
        return {"down": True}


def main() -> None:
    words = sys.argv[1:]
    server = _take_option(words, "-c") or os.environ["STAND_IN_SERVER"]
    print("lmutil - a stand-in for tests, not FlexNet's own")
    if words[:1] == ["lmstat"]:
        print(time.strftime("Flexible License Manager status on %a %-m/%-d/%Y %H:%M\n"))
        status = _ask(server, "status")
        feature = _take_option(words, "-f")
        # The real one may exit 0 when the server is down, so this one does.
        print(_DOWN if status.get("down") else "\n".join(_status_lines(status, server, feature)))
    elif words[:2] == ["lmremove", "-h"] and len(words) == 6 and words[5].isdigit():
        answer = _ask(server, "remove", feature=words[2], handle=int(words[5]))
        if answer:
            sys.exit(f"lmremove: {answer.get('error', _DOWN)}")
    else:
        sys.exit(_USAGE)
