"""`stand-in-server PORT` is the license server. With a verb, it gives the running one an order."""

import argparse
import contextlib
import itertools
import json
import os
import socketserver
import sys
import time

from stand_ins.common import FOLDER, Client, record
from stand_ins.ledger import Ledger, Message, read_orders
from stand_ins.solver_options import parse_tokens

_ledger = Ledger()
_connections = itertools.count()


class Session(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        connection = next(_connections)
        try:
            with contextlib.suppress(OSError, ValueError):
                for line in self.rfile:
                    answer = _answer(json.loads(line), connection)
                    self.wfile.write(json.dumps(answer).encode() + b"\n")
        finally:
            _ledger.disconnect(connection)


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256


def _answer(request: Message, connection: int) -> Message:
    if request.get("order"):
        return _ledger.answer(request, connection)
    while (state := read_orders("conditions").get("state")) == "hung":
        time.sleep(0.2)
    # Checkouts outlive an outage, as they do when a real server comes back.
    if state in ("down", "vendor-down") and request["request"] != "checkin":
        return {"down": True, "state": state}
    return _ledger.answer(request, connection)


def _serve(port: int) -> None:
    os.umask(0)
    os.close(os.open(f"{FOLDER}/history.jsonl", os.O_CREAT, 0o666))
    record("server-start")
    host = os.environ["STAND_IN_SERVER"].partition("@")[2]
    address = "127.0.0.1" if host in ("localhost", "127.0.0.1") else ""
    Server((address, port), Session).serve_forever(poll_interval=3600)


def _parse_order() -> argparse.Namespace:
    parser = argparse.ArgumentParser("stand-in-server")
    verbs = parser.add_subparsers(dest="request", required=True)
    checkout = verbs.add_parser("checkout", help="a desktop takes tokens; exits with 1 if refused")
    checkout.add_argument("desktop")
    checkout.add_argument("tokens", type=parse_tokens, help="FEATURE:COUNT,...: all that it has")
    checkout.add_argument("--user", default="carol")
    checkout.add_argument("--host", help="default: the desktop's name")
    checkout.add_argument("--queue", action="store_true", help="wait at the server, if need be")
    verbs.add_parser("checkin", help="a desktop gives all up").add_argument("desktop")
    verbs.add_parser("restart", help="lose all checkouts and the queue")
    return parser.parse_args()


def main() -> None:
    if len(sys.argv) == 2 and sys.argv[1].isdigit():
        _serve(int(sys.argv[1]))
    order = vars(_parse_order())
    if order["request"] == "checkout":
        order |= {"job": 0, "host": order["host"] or order["desktop"], "pid": os.getpid()}
    try:
        # A scenario's order works whatever state the server is in.
        answer = Client().ask(order.pop("request"), order=True, **order)
    except OSError as error:
        sys.exit(f"stand-in-server: cannot reach the server: {error}")
    if answer and not answer["queued"]:
        sys.exit(f"stand-in-server: refused: {answer['error']}")
