"""The stand-in server's checkouts and queue. It really refuses when it is out of tokens.

Its pools are in pools.json. conditions.json says what else is so; docs/scenarios.md has the keys.
"""

import itertools
import json
import threading
import time
from typing import Any

from stand_ins.common import FOLDER, RESTARTS, record

Message = dict[str, Any]
# A solver's connection, or a desktop's name.
Owner = int | str

_FIRST_HANDLE = 101
_WHO = ("job", "desktop", "user", "host", "pid")


def read_orders(name: str) -> Message:
    try:
        with open(f"{FOLDER}/{name}.json") as stream:
            return dict(json.load(stream))
    except FileNotFoundError:
        return {}


class Ledger:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._handles = itertools.count(_FIRST_HANDLE)
        self._checkouts: dict[int, Message] = {}
        self._queue: dict[Owner, Message] = {}
        self._lingering: dict[Owner, threading.Timer] = {}
        self._started = time.time()
        self._last_status: Message = {}

    def answer(self, request: Message, connection: int) -> Message:
        owner: Owner = request.get("desktop", connection)
        with self._lock:
            self._serve_queue()
            match request["request"]:
                case "checkout":
                    return self._check_out(request, owner)
                case "checkin":
                    self._check_in(owner, "checkin", request.get("after", 0))
                case "remove":
                    return self._remove(request["feature"], request["handle"])
                case "restart":
                    self._restart()
                case _:
                    return self._status()
            return {}

    def disconnect(self, connection: int) -> None:
        with self._lock:
            self._check_in(connection, "disconnect", 0)

    def _status(self) -> Message:
        record("status")
        conditions = read_orders("conditions")
        if conditions.get("state") != "stale" or not self._last_status:
            self._last_status = conditions | {
                "pools": read_orders("pools"),
                "started": self._started,
                "checkouts": [
                    each | {"lingers": each["owner"] in self._lingering}
                    for each in self._checkouts.values()
                ],
                "queue": list(self._queue.values()),
            }
        return self._last_status | {key: conditions.get(key) for key in ("state", "delay")}

    def _free(self, feature: str) -> int:
        conditions = read_orders("conditions")
        used = sum(each["count"] for each in self._checkouts.values() if each["feature"] == feature)
        used += sum(conditions.get(kind, {}).get(feature, 0) for kind in ("outside", "reserved"))
        return int(read_orders("pools").get(feature, 0) - used)

    def _owned(self, owner: Owner) -> list[Message]:
        return [each for each in self._checkouts.values() if each["owner"] == owner]

    def _missing(self, tokens: dict[str, int], owner: Owner) -> dict[str, int]:
        """What the owner must check out to have these tokens; negative where it has more."""
        missing = dict(tokens)
        for each in self._owned(owner):
            missing[each["feature"]] = missing.get(each["feature"], 0) - each["count"]
        return missing

    def _shortage(self, request: Message, owner: Owner) -> Message:
        for feature, count in self._missing(request["tokens"], owner).items():
            if count > (free := max(0, self._free(feature))):
                return {"feature": feature, "count": count, "free": free}
        return {}

    def _check_out(self, request: Message, owner: Owner) -> Message:
        """All or nothing. An owner takes its own lingering checkouts up again."""
        who = {key: request[key] for key in _WHO if key in request}
        if not (short := self._shortage(request, owner)):
            self._grant(request, owner)
            self._serve_queue()
            return {}
        if not request.get("queue"):
            record("refusal", **who, **short)
        elif owner not in self._queue:
            self._queue[owner] = request | {"handle": next(self._handles)}
            record("queue", **who, **short)
        error = "{count} of {feature} wanted, {free} free".format(**short)
        return {"error": error, "queued": owner in self._queue}

    def _grant(self, request: Message, owner: Owner) -> None:
        self._queue.pop(owner, None)
        if timer := self._lingering.pop(owner, None):
            timer.cancel()
        missing = self._missing(request["tokens"], owner)
        for each in self._owned(owner):
            if missing[each["feature"]] < 0:
                self._drop(each["handle"], "checkin")
        who = {key: request[key] for key in _WHO if key in request}
        for feature, count in self._missing(request["tokens"], owner).items():
            if count:
                handle = next(self._handles)
                what = {"handle": handle, "feature": feature, "count": count}
                self._checkouts[handle] = who | what | {"owner": owner, "since": time.time()}
                record("checkout", **who, **what)

    def _serve_queue(self) -> None:
        for owner, request in list(self._queue.items()):
            if not self._shortage(request, owner):
                self._grant(request, owner)

    def _check_in(self, owner: Owner, how: str, after: float) -> None:
        self._queue.pop(owner, None)
        linger = read_orders("conditions").get("linger", 0)
        if linger and owner in self._lingering:
            return
        if timer := self._lingering.pop(owner, None):
            timer.cancel()
        if (after or linger) and self._owned(owner):
            self._lingering[owner] = threading.Timer(after + linger, self._expire, [owner])
            self._lingering[owner].start()
        else:
            self._give_back(owner, how)

    def _expire(self, owner: Owner) -> None:
        with self._lock:
            # A timer that was cancelled while it waited for the lock must do nothing.
            if self._lingering.get(owner) is threading.current_thread():
                del self._lingering[owner]
                self._give_back(owner, "disconnect")

    def _give_back(self, owner: Owner, how: str) -> None:
        for each in self._owned(owner):
            self._drop(each["handle"], how)
        self._serve_queue()

    def _drop(self, handle: int, how: str) -> None:
        checkout = self._checkouts.pop(handle)
        keys = (*_WHO, "feature", "handle")
        record("checkin", how=how, **{key: checkout[key] for key in keys if key in checkout})

    def _remove(self, feature: str, handle: int) -> Message:
        checkout, conditions = self._checkouts.get(handle), read_orders("conditions")
        if not conditions.get("lmremove", True):
            return {"error": "The lmremove command is disabled on this server."}
        if not checkout or checkout["feature"] != feature:
            return {"error": "No such feature exists. (-5,222)"}
        if time.time() - checkout["since"] < conditions.get("remove_after", 0):
            return {"error": "lmremove request before the minimum lmremove interval. (-64,200)"}
        self._drop(handle, "lmremove")
        self._serve_queue()
        return {}

    def _restart(self) -> None:
        self._queue.clear()
        for handle in list(self._checkouts):
            self._drop(handle, "restart")
        self._handles = itertools.count(_FIRST_HANDLE)
        record("server-restart")
        with open(RESTARTS, "a") as restarts:
            restarts.write("\n")
