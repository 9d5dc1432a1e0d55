import gzip

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.duration import format_duration, parse_duration
from slurm_releasable.slurm.events import parse_events, read_events
from slurm_releasable.slurm.record import parse_record

EVENT = '{"v":1,"time":5.5,"event":"release","job":11,"count":10,"other":null,"new":1}\n'


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("30", 1800),
        ("1:30", 90),
        ("1:30:00", 5400),
        ("2-12", 216000),
        ("1-0:30", 88200),
        ("1-00:00:07", 86407),
        ("00:01.500", 1),
        ("unlimited", None),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds
    assert parse_duration(format_duration(seconds)) == seconds


@pytest.mark.parametrize("text", ["", "1.5", "1:2:3:4", "-5", "1h"])
def test_bad_durations(text):
    with pytest.raises(ValueError, match="not a duration"):
        parse_duration(text)


def test_a_record_after_slurms_own_text():
    record = parse_record(
        "bb [x] [releasable/1 WAITING tokens=license/a@flex=10,gres/license:b=2 for=12 "
        "cause=server since=1970-01-01T00:01:00Z note=a%20b later=1]"
    )
    assert record.tokens == {"license/a@flex": 10, "gres/license:b": 2}
    assert (record.phase, record.for_job, record.since, record.note) == ("WAITING", 12, 60, "a b")
    assert parse_record("bb [x]") is None


@pytest.mark.parametrize(
    "text",
    [
        "[releasable/1 RELEASED tokens=",
        "[releasable/2 RELEASED]",
        "[releasable/1 LOST]",
        "[releasable/1 RELEASED tokens=license/a=x]",
    ],
)
def test_a_damaged_record_is_not_guessed_at(text):
    with pytest.raises(ValueError, match="job record"):
        parse_record(text)


def test_a_gzipped_log_with_a_torn_last_line(tmp_path):
    path = tmp_path / "events.1"
    path.write_bytes(gzip.compress((EVENT + "\n" + EVENT + EVENT[:30]).encode()))
    assert [(e.line, e.job, e.fields["new"]) for e in read_events(path)] == [(1, 11, 1), (3, 11, 1)]


def test_a_cut_gzip_file_is_an_error(tmp_path):
    path = tmp_path / "events.1"
    path.write_bytes(gzip.compress(EVENT.encode())[:-12])
    with pytest.raises(InputError, match="cut short"):
        list(read_events(path))


@pytest.mark.parametrize(
    "line",
    ["{torn\n", "[" * 5000 + "\n", EVENT.replace('"v":1', '"v":2'), EVENT.replace("11", '"x"')],
    ids=["torn", "nested", "version", "type"],
)
def test_a_bad_line_is_named_or_counted(line):
    with pytest.raises(InputError, match="event log:2: "):
        list(parse_events(EVENT + line + EVENT))
    skipped = []
    events = list(parse_events(EVENT + line + EVENT, on_skip=lambda n, _: skipped.append(n)))
    assert (len(events), skipped) == (2, [2])
