"""A license server that really refuses when it is out of tokens.

Its pools are in pools.json. conditions.json says what else is so: `state` (up, down or hung),
`remove_after`, and by feature the tokens that are used `outside` Slurm, `reserved` or `queued`.
"""

import contextlib
import itertools
import json
import os
import socketserver
import sys
import threading
import time
from typing import Any

from stand_ins.common import FOLDER, record

Message = dict[str, Any]


def _read(name: str) -> Message:
    try:
        with open(f"{FOLDER}/{name}.json") as stream:
            return dict(json.load(stream))
    except FileNotFoundError:
        return {}


class Ledger:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._handles = itertools.count(101)
        self._checkouts: dict[int, Message] = {}
        self._late: dict[int, threading.Timer] = {}

    def answer(self, request: Message, client: int) -> Message:
        with self._lock:
            kind = request["request"]
            if late := self._late.pop(client, None):
                late.cancel()
            if kind == "checkout":
                return self._check_out(request, client)
            if kind == "checkin" and "after" in request:
                self._late[client] = threading.Timer(request["after"], self.disconnect, [client])
                self._late[client].start()
                return {}
            if kind == "checkin":
                self._give_back(client, "checkin")
                return {}
            if kind == "remove":
                return self._remove(request["feature"], request["handle"])
            checkouts = list(self._checkouts.values())
            return {"pools": _read("pools"), "checkouts": checkouts, **_read("conditions")}

    def disconnect(self, client: int) -> None:
        with self._lock:
            self._give_back(client, "disconnect")

    def _free(self, feature: str) -> int:
        conditions = _read("conditions")
        used = sum(each["count"] for each in self._checkouts.values() if each["feature"] == feature)
        used += sum(conditions.get(kind, {}).get(feature, 0) for kind in ("outside", "reserved"))
        return int(_read("pools").get(feature, 0) - used)

    def _check_out(self, request: Message, client: int) -> Message:
        """All or nothing, less what the client still has."""
        held = {each["feature"] for each in self._checkouts.values() if each["client"] == client}
        wanted = {name: count for name, count in request["tokens"].items() if name not in held}
        job = request["job"]
        for feature, count in wanted.items():
            if count > (free := self._free(feature)):
                record("refusal", job=job, feature=feature, count=count, free=max(free, 0))
                return {"error": f"{count} of {feature} wanted, {max(free, 0)} free"}
        for feature, count in wanted.items():
            handle = next(self._handles)
            who = {key: request[key] for key in ("job", "user", "host", "pid")}
            what = {"handle": handle, "feature": feature, "count": count}
            self._checkouts[handle] = who | what | {"client": client, "since": time.time()}
            record("checkout", job=job, **what)
        return {}

    def _give_back(self, client: int, how: str) -> None:
        for handle in [key for key, each in self._checkouts.items() if each["client"] == client]:
            self._drop(handle, how)

    def _drop(self, handle: int, how: str) -> None:
        checkout = self._checkouts.pop(handle)
        record("checkin", how=how, **{key: checkout[key] for key in ("job", "feature", "handle")})

    def _remove(self, feature: str, handle: int) -> Message:
        checkout = self._checkouts.get(handle)
        if not checkout or checkout["feature"] != feature:
            return {"error": "No such feature exists. (-5,222)"}
        if time.time() - checkout["since"] < _read("conditions").get("remove_after", 0):
            return {"error": "lmremove request before the minimum lmremove interval. (-64,200)"}
        self._drop(handle, "lmremove")
        return {}


_ledger = Ledger()
_clients = itertools.count()


class Session(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        client = next(_clients)
        try:
            with contextlib.suppress(OSError, ValueError):
                for line in self.rfile:
                    while (state := _read("conditions").get("state")) == "hung":
                        time.sleep(0.2)
                    request = json.loads(line)
                    # Checkouts outlive an outage, as they do when a real server comes back.
                    down = state == "down" and request["request"] != "checkin"
                    answer = {"down": True} if down else _ledger.answer(request, client)
                    self.wfile.write(json.dumps(answer).encode() + b"\n")
        finally:
            _ledger.disconnect(client)


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256


def main() -> None:
    os.umask(0)
    os.close(os.open(f"{FOLDER}/history.jsonl", os.O_CREAT, 0o666))
    record("server-start")
    host = os.environ["STAND_IN_SERVER"].partition("@")[2]
    address = "127.0.0.1" if host in ("localhost", "127.0.0.1") else ""
    Server((address, int(sys.argv[1])), Session).serve_forever(poll_interval=3600)
