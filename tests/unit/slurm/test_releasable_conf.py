"""`doctor` and the plugin each have a parser. Every file here goes through both."""

import gzip
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.releasable_conf import (
    CONTROLLER_HOOKS,
    FILE_KEYS,
    RESOURCE_KEYS,
    read_releasable_conf,
)

REPOSITORY = Path(__file__).parents[3]
EXAMPLE = (REPOSITORY / "etc/releasable.conf.example").read_bytes()
CLEAN = """\
# café
Mode=Observe
LicenseName=DEFAULT ReleaseTimeout=90
LicenseName=abaqus,ansys@flex \\
  PreResume="/x --now" DownNodeDelay=5
"""
repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=400)


def shown(value):
    return ",".join(map(str, value)) if isinstance(value, tuple) else value


def doctors_reading(path):
    errors = []
    try:
        conf = read_releasable_conf(path, errors.append)
    except InputError as error:
        errors.append(error)
    if errors:
        return [f"refused at line {errors[0].line or 0}: {errors[0].cause}"]
    lines = [f"{key}={conf.effective(key)}" for key in FILE_KEYS]
    for each in conf.resources:
        lines.append(f"{each.tres} on line {each.head.line}")
        lines += [f"{key}={shown(each.effective(key))}" for key in RESOURCE_KEYS]
        lines.append(f"lends={int(not each.lacks_server)}")
    return lines


def comparable(line):
    """Each side has its own guess at a misspelled key, and its own way to quote and cut text."""
    if not line.startswith("refused"):
        return line
    return re.split(r"; did you mean|[^\t -~]", line)[0].replace('"', "")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """What both parsers make of these bytes; a disagreement fails the test."""
    folder = tmp_path_factory.mktemp("parsers")
    program, path = folder / "print_config", folder / "releasable.conf"
    names = ("conf_owners", "conf_syntax", "conf_values", "config", "config_file")
    names += ("enums", "text", "util")
    sources = ["tests/c/print_config.c", *(f"src/common/{name}.c" for name in names)]
    command = ["cc", "-D_GNU_SOURCE", "-Isrc", *sources, "-o", program]
    subprocess.run(command, cwd=REPOSITORY, check=True)

    def read(content):
        path.write_bytes(content)
        output = subprocess.run([program, path], capture_output=True, check=True).stdout
        plugins = output.decode(errors="surrogateescape").split("\n")[:-1]
        doctors = doctors_reading(path)
        assert [*map(comparable, doctors)] == [*map(comparable, plugins)]
        return doctors

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", " \t\n").rstrip("\n").encode("cp1252"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        CLEAN.replace("=", " = ").encode(),
        re.sub(r"\b[A-Z]\w+", lambda word: word[0].swapcase(), CLEAN).encode(),
    ],
    ids=["windows", "cr", "trailing-blanks", "no-break-spaces", "spaced", "case"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    clean = read(CLEAN.encode())
    assert {"license/ansys@flex on line 4", "PreResume=/x --now", "ReleaseTimeout=90"} < {*clean}
    assert read(content) == clean


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("", "DownNodeDelay=inf"),
        ("DownNodeDelay=5 DownNodeDelay=unlimited", "DownNodeDelay=inf"),
        ("DownNodeDelay=5 DownNodeDelay=INFINITE", "DownNodeDelay=inf"),
        ("DownNodeDelay=0", "DownNodeDelay=0"),
        ("DownNodeDelay=1-01:01:01", "DownNodeDelay=90061"),
        ("MinRunTime=365-0:0:0", "MinRunTime=31536000"),
        ("ReleaseTimeout=1:30", "HookTimeout=90"),
        ("", "MaxSuspendTime=inf"),
        ("MaxSuspendTime=2:00:00", "MaxSuspendTime=7200"),
        ("", "lends=0"),
        ("CountProgram=/x", "lends=1"),
        ("Server=NONE", "lends=1"),
        ("Server=NONE", "DownNodeDelay=inf"),
        ("Server=1@a,1@b", "DownNodeDelay=300"),
        ("Server=1@a Server= MinRunTime=1", "lends=0"),
        ("Feature=b Feature= MinRunTime=1", "Feature=a"),
        ("Owners=NVH:30%,crash:060", "Owners=crash:60,nvh:30%"),
        ("MaxSuspends=2147483647", "MaxSuspends=2147483647"),
        ("PreResume=/x PreResume= MinRunTime=1", "PreResume="),
        (r'PreResume="/café --tag \#1 C:\x"', r"PreResume=/café --tag #1 C:\x"),
    ],
)
def test_values(read, written, meant):
    assert meant in read(f"LicenseName=a {written}".encode())


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b"LicenseName=a \\\r MaxSuspends+=1", 2, "unknown key MaxSuspends+; did you mean Max"),
        (b"\r\nLicenseName=" + b"a" * 200, 2, "longer than 115 bytes"),
        (b"LicenseName=a MaxSuspends=" + b"9" * 20, 1, "whole number up to 2147483647"),
        (b"LicenseName=a MaxSuspends=2147483648", 1, "whole number up to 2147483647"),
        (b"LicenseName=a DownNodeDelay=" + b"9" * 20, 1, "to a year, or UNLIMITED"),
        (b"LicenseName=a \\\n MaxSuspendTime=2h", 2, 'or UNLIMITED, not "2h"'),
        (b"LicenseName=a ReleaseTimeout=UNLIMITED", 1, "from 1 s to a year, not"),
        ("LicenseName=a PreResume=\u201c/x\u201d".encode(), 1, "0xe2 is not ASCII"),
        (b"LicenseName=a\xa0MinRunTime=1", 1, "0xa0 is not ASCII"),
        (CLEAN.encode("utf-16"), 1, "plain UTF-8"),
        (CLEAN.encode("utf-16-le"), 2, "plain UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0), 1, "plain UTF-8"),
        (b"LicenseName=a:10\noops", 1, "without a count"),
        (b"LicenseName=a \\\n Server=flex", 2, "PORT@HOST"),
        (b"LicenseName=a Server=None Headroom=1", 1, "need a Server"),
        (b"LicenseName=a Owners=crash:1,nvh:101%", 1, 'not "nvh:101%"'),
        (b"LicenseName=a Owners=crash:1,nvh:1,CRASH:2", 1, 'names "crash" twice'),
        (b"GresName=DEFAULT Owners=crash:1", 1, "not for a GRES"),
        (b"Include other.conf", 1, "expected Key=Value"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_with_its_line(read, content, line, cause):
    (refusal,) = read(content)
    assert refusal.startswith(f"refused at line {line}: ")
    assert cause in refusal


@pytest.mark.parametrize(
    ("of_size", "limit"),
    [
        (lambda size: "GresName=" + "a" * size, 115),
        (lambda size: "EventLog=/é" + "a" * (size - 3), 32768),
        (lambda size: "".join(f"LicenseName=l{n}\n" for n in range(size)), 256),
        (lambda size: "#é" + "\r" * (size - 3), 1024 * 1024),
    ],
    ids=["name", "value", "resources", "file"],
)
def test_limits(read, of_size, limit):
    assert read(of_size(limit).encode())[0] == "Version=1"
    assert f"than {limit} " in read(of_size(limit + 1).encode())[0]


def test_the_example_loads_with_its_suggestions_uncommented(read):
    lines = read(re.sub(rb"(?m)^#(?=\S|  )", b"", EXAMPLE))
    assert [line.split()[0] for line in lines if " on line " in line] == [
        "license/abaqus",
        "license/ansys",
        "license/dyna",
        "license/abaqus@flex",
        "license/fluent",
        "license/inhouse",
        "license/nastran",
        "gres/license:abaqus",
    ]


def test_they_agree_on_the_fuzzers_corpus(read):
    files = list((REPOSITORY / "tests/c/fuzz/config").iterdir())
    assert files
    for file in files:
        read(file.read_bytes())


def any_of(*choices):
    return st.sampled_from(choices)


PATHS = any_of("", "/x", "/café", '"/x y"', r"/a\#b", r"/a\b", '""', "/a=b")
TIMES = any_of("1", "007", "299", "1:30", "0:90", "2:03:04", "1-02:03:04", "365-0:0:0")
GOOD_VALUES = {
    "Version": any_of("1"),
    "Mode": any_of("Enforce", "observe", "QUIESCE"),
    "ReleaseDelay": any_of("0", "00:00"),
    "ReleaseTimeout": TIMES,
    "HookTimeout": TIMES,
    "MinRunTime": TIMES,
    "DownNodeDelay": TIMES | any_of("0", "UNLIMITED", "infinite"),
    "MaxSuspendTime": TIMES | any_of("0", "UNLIMITED", "infinite"),
    "MaxSuspends": any_of("0", "3", "2147483647", "Unlimited", "INFINITE"),
    "OnReleaseFailure": any_of("Rollback", "proceed"),
    "Interactive": any_of("exempt", "Suspend"),
    "LendMemory": any_of("no", "Yes"),
    "Server": any_of("27000@flex", "@flex", "1@a,1@b:1@c"),
    "Feature": any_of("", "abaqus", "a@b:c"),
    "PollInterval": TIMES,
    "Headroom": any_of("", "0", "10"),
    "HeadroomFrom": any_of("", "low", "low,Scavenger"),
    "Owners": any_of("", "crash:60", "NVH:100%,crash:0,a%:007"),
}
NUMBERS = any_of("", "0", "1", "60", "300", "365", "366", "31536000", "31536001", "9" * 20, "+1")
ANY_VALUE = st.one_of(
    *GOOD_VALUES.values(),
    PATHS,
    any_of("None", "NONE", "-c@x", '"1@a 1@b"', "/é@x"),
    st.lists(any_of("a", "A", "a:1", "b:2%", "100", "101", "9" * 10, *":,,%"), max_size=6).map(
        "".join
    ),
    st.lists(NUMBERS, min_size=1, max_size=4).map(":".join),
    st.tuples(NUMBERS, st.lists(NUMBERS, max_size=4).map(":".join)).map("-".join),
    st.lists(any_of("a", "gpu", "NIC", "default", "/é", *":,@[|;*=\x7f"), max_size=5).map("".join),
)
BLANKS = any_of(" ", "\t", "\xa0", "  ", " \\\n", " \\ # why\r\n  ", " \\\xa0\r")
LINE_ENDS = any_of("\n", "\r\n", "\r", "\n\n", " # a=b \\\n", "#\r", "\n \t\n")
DAMAGE = st.one_of(
    any_of(*'"\\#= \t\r\n,+\0\x0b\x0c\x1a\x85\xa0\u2028\ufeff\u0661\u212a').map(str.encode),
    any_of(
        b"", b"\\\n", b"\\#", b"\xa0", b"\xc2", b"a" * 60, b"0" * 32768, b" Mode=", b" GresName="
    ),
    st.binary(max_size=2),
)


@st.composite
def sound_files(draw):
    def pair(key, value):
        spelled = draw(any_of(key, key.lower(), key.upper()))
        return spelled + draw(any_of("=", " =", "\xa0= ", "=\\\n")) + value

    def pairs(keys):
        chosen = draw(st.lists(any_of(*keys), max_size=4))
        written = [pair(key, draw(GOOD_VALUES.get(key, PATHS))) for key in chosen]
        return "".join(draw(BLANKS) + each for each in written)

    text = draw(any_of("", "\ufeff"))
    for n in range(draw(st.integers(1, 5))):
        if kind := draw(any_of("LicenseName", "GresName", None)):
            names = draw(any_of(f"a{n}", "DEFAULT", f"b{n}@flex,B{n}", f"default,c{n}"))
            keys = [key for key in RESOURCE_KEYS if (kind, key) != ("GresName", "Owners")]
            line = pairs(keys)
            text += pair(kind, names) + " Server=1@a" * ("headroom" in line.lower()) + line
        else:
            text += pairs(FILE_KEYS)
        text += draw(LINE_ENDS)
    return text.encode()


@repeatable
@given(content=sound_files())
def test_they_agree_on_sound_files(read, content):
    assert read(content)[0] == "Version=1"


@repeatable
@given(content=sound_files(), data=st.data())
def test_they_agree_on_damaged_files(read, content, data):
    for _ in range(3):
        start = data.draw(st.sampled_from(range(len(content) + 1)))
        end = start + data.draw(any_of(0, 1, 10))
        content = content[:start] + data.draw(DAMAGE) + content[end:]
        read(content)


@settings(repeatable, max_examples=200)
@given(value=ANY_VALUE)
def test_they_agree_on_any_value_of_each_key(read, value):
    for key in (*FILE_KEYS, "LicenseName", "GresName"):
        read(f"GresName=a\n{key}={value}".encode())
    # Both parsers read all hooks in one place.
    for key in RESOURCE_KEYS.keys() - {*CONTROLLER_HOOKS, "PostResume"}:
        read(f"LicenseName=a {key}={value}".encode())
    read(f"LicenseName=a Server=1@a Headroom={value} HeadroomFrom={value}".encode())
