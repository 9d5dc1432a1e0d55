"""Both ends of the virtual machine's port, with a socket in its place."""

import contextlib
import queue
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from slurm_releasable.cluster.vm.multiplex import Multiplexer


def pair():
    ours, theirs = socket.socketpair()
    ours.settimeout(60)
    return ours, theirs.detach()


@pytest.fixture
def streams():
    """Three of them, each as the harness's end and the guest's."""
    accepted = queue.SimpleQueue()

    def accept():
        ours, theirs = pair()
        accepted.put(ours)
        return theirs

    def run(multiplexer):
        with contextlib.closing(multiplexer):
            multiplexer.run([stopped])

    (stop, stopped), ports = pair(), socket.socketpair()
    relay, guest = Multiplexer(ports[0].detach()), Multiplexer(ports[1].detach(), accept)
    pairs = [pair() for _ in range(3)]
    for _, theirs in pairs:
        relay.open(theirs)
    threads = [threading.Thread(target=run, args=(each,)) for each in (relay, guest)]
    for thread in threads:
        thread.start()
    ends = [(ours, accepted.get(timeout=60)) for ours, _ in pairs]
    yield ends
    for each in (stop, *(end for both in ends for end in both)):
        each.close()
    for thread in threads:
        thread.join()


def send_and_close(end, data):
    with end:
        end.sendall(data)


def read_to_the_end(end):
    with end.makefile("rb") as stream:
        return stream.read()


def test_each_stream_gets_all_its_own_data_before_its_end(streams):
    data = [random.Random(seed).randbytes(3_000_000) for seed in range(3)]
    senders, receivers = zip(streams[0], streams[1][::-1], streams[2], strict=True)
    with ThreadPoolExecutor(6) as pool:
        pool.map(send_and_close, senders, data)
        assert list(pool.map(read_to_the_end, receivers)) == data


def test_a_stream_that_nobody_reads_holds_up_no_other(streams):
    (stalled, flooding), (near, far), _ = streams
    send_and_close(flooding, bytes(5_000_000))
    send_and_close(far, b"answer")
    assert read_to_the_end(near) == b"answer"
    assert len(read_to_the_end(stalled)) == 5_000_000
