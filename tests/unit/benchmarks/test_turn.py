"""A turn ends with a whole cycle or with an error, whatever slurmctld does with its request."""

import pytest

from benchmarks.guest import turn

OUR_RESET = 1000


class Controller:
    """Stands in for slurmctld and the clock. A cycle tests 10 jobs."""

    def __init__(self, monkeypatch, lost=0, busy=False, first_pass=0, midnight=False):
        self.lost, self.first_pass, self.midnight = lost, first_pass, midnight
        self.now = self.requests = self.cycles = self.depth = 0
        self.since = OUR_RESET
        monkeypatch.setattr(turn, "time", self)
        monkeypatch.setattr(turn, "_run", self.run)
        monkeypatch.setattr(turn, "_is_busy", lambda _: busy)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        assert self.now < 900, "the turn outlasted its caller's timeout"

    def run(self, *command):
        if command == ("sdiag", "--reset"):
            assert self.now >= self.first_pass
            self.cycles = self.depth = 0
            self.since += 1
        if command[0] == "scontrol":
            self.requests += 1
            self.cycles += self.requests > self.lost
            self.depth += 10 * (self.requests > self.lost)
            if self.midnight:
                self.midnight, self.depth, self.since = False, 4, 86400
        return (
            f"Data since      Thu Jan 01 ({self.since if self.now >= self.first_pass else 0})\n"
            f"Main schedule statistics\n\tTotal cycles: {self.cycles}\n"
            f"\tMean depth cycle:  {self.depth // max(self.cycles, 1)}\nBackfilling stats\n"
        )


@pytest.mark.parametrize("lost", [0, 1, 3])
def test_a_cycle_is_asked_for_until_one_is_counted(monkeypatch, lost):
    controller = Controller(monkeypatch, lost)
    assert turn._wait_for_cycles(1, {"main"}, OUR_RESET)["main"]["count"] == 1
    assert controller.requests == lost + 1


@pytest.mark.parametrize("earlier_reset", [None, OUR_RESET])  # a reconfigure keeps the pid
def test_no_reset_precedes_the_background_threads_first_pass(monkeypatch, earlier_reset):
    controller = Controller(monkeypatch, first_pass=1)
    turn._wait_for_cycles(1, {"main"}, earlier_reset)
    assert controller.now >= 1


def test_a_cycle_that_slurms_own_reset_cut_in_two_is_run_again(monkeypatch):
    Controller(monkeypatch, midnight=True)
    assert turn._wait_for_cycles(1, {"main"}, OUR_RESET)["main"]["depth"] == 10


@pytest.mark.parametrize(("busy", "cause"), [(False, "backfill.*sdiag says"), (True, "still busy")])
def test_a_turn_that_cannot_end_says_what_it_waited_for(monkeypatch, busy, cause):
    Controller(monkeypatch, busy=busy)
    with pytest.raises(SystemExit, match=cause):
        turn._wait_for_cycles(1, {"main", "backfill"}, OUR_RESET)
