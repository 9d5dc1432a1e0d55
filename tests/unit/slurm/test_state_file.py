import zlib

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.state_file import MAX_BYTES, NAME, STAMP, SavedJob, read_state

BODY = b"""\
job 7 1 1700000000
tokens license/abaqus 10
tokens gres/license:cfd 2 n2 99
tokens gres/license:cfd 3 n5 99
step 0 4294967294 0
a-later-word 1

node n2 1700000100
job 0 0 1700000200
node n3 1700000200
"""


def sealed(body, version=1):
    data = b"releasable_state %d\n" % version + body
    return data + b"end %08x\n" % zlib.crc32(data)


def read(folder, data):
    (folder / NAME).write_bytes(data)
    return read_state(folder)


def test_lines_belong_to_the_job_above(tmp_path):
    assert read(tmp_path, sealed(BODY)) == [
        SavedJob(7, {"license/abaqus": 10, "gres/license:cfd": 5}, {"n2": 1700000100}),
        SavedJob(0, {}, {"n3": 1700000200}),
    ]
    assert read(tmp_path, sealed(b"")) == []


def test_only_the_stamp_tells_a_lost_file_from_a_first_start(tmp_path):
    assert read_state(tmp_path) is None
    (tmp_path / STAMP).touch()
    with pytest.raises(InputError, match="is lost"):
        read_state(tmp_path)


def test_every_shorter_file_is_refused(tmp_path):
    whole = sealed(BODY)
    for size in range(len(whole)):
        with pytest.raises(InputError):
            read(tmp_path, whole[:size])


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"\xff\xfe\0", 1, "does not begin"),
        (sealed(BODY, version=2), 1, "version 2"),
        (sealed(BODY)[:-13], 11, "cut short"),
        (sealed(BODY).replace(b"abaqus 10", b"abaqus 11"), 12, "checksum"),
        (sealed(b"node n1 5\n"), 2, "expected job ID"),
        (sealed(b"job 1 0\n"), 2, "expected job ID"),
        (sealed(b"job 1 0 5\ntokens license/a -1\n"), 3, "expected tokens"),
        (sealed(b"job 1 0 5\nnode n1\n"), 3, "expected node"),
        (sealed(b"\n" * MAX_BYTES), None, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, data, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(tmp_path, data)
    assert (caught.value.file, caught.value.line) == (str(tmp_path / NAME), line)
