"""`doctor` must accept exactly the files that the plugin accepts, so both read the same ones."""

import re
import subprocess
from pathlib import Path

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.releasable_conf import DEFAULT_RELEASE_TIMEOUT, read_releasable_conf

REPOSITORY = Path(__file__).parents[3]
CORE = REPOSITORY / "src/common"
READER = r"""
#include <stdio.h>
#include "common/config.h"

int main(void)
{
    static char text[65536];
    struct config config;
    struct conf_error error;

    if (!config_parse(&config, text, fread(text, 1, sizeof(text), stdin), &error))
        return printf("refused\n") < 0;
    printf("%s\n", mode_names[config.mode]);
    for (size_t i = 0; i < config.resource_count; i++) {
        const struct resource *each = config.resources[i];
        const char *hook = each->hooks[HOOK_PRE_RESUME];

        printf("%s %d %s\n", each->tres, (int) (each->release_timeout / SECONDS(1)),
               hook ? hook : "");
    }
    return 0;
}
"""
EXAMPLE = (REPOSITORY / "etc/releasable.conf.example").read_bytes()
UNCOMMENTED_EXAMPLE = re.sub(rb"(?m)^#(?=\S|  )", b"", EXAMPLE)
FILES = [
    EXAMPLE,
    UNCOMMENTED_EXAMPLE,
    b"",
    b"\xef\xbb\xbfversion=1\r\nMODE = observe # a week\r\nlicensename=a,b@flex\r\n",
    b"LicenseName=DEFAULT PreResume=/x ReleaseTimeout=1:30\nLicenseName=a\nGresName=a:b",
    b"LicenseName=DEFAULT PreResume=/x\nLicenseName=a PreResume= ReleaseTimeout=1-00:00:01",
    b'LicenseName=a \\ # more\n  PreResume="/x --tag \\#1" MaxSuspends=unlimited',
    "LicenseName=a".encode("utf-16"),
    *(
        f"LicenseName=a ReleaseTimeout={time}".encode()
        for time in ("0", "5m", "1-2", "2:0:0", "UNLIMITED", "400-0:0:0")
    ),
    *(f"GresName={name}".encode() for name in ("gpu:a100", "a:b:1", "a,,b", "a,a", "a|b", "")),
    b"LicenseName=a:10",
    b"LicenseName=a ReleaseDelay=300",
    b"LicenseName=a PreResume=x",
    b"LicenseName=a PreResume=/x y",
    b'LicenseName=a PreResume="/x',
    b"LicenseName=a Mode=Observe",
    b"LicenseName=a Interactive=yes",
    b"Mode=Observe LicenseName=a",
    b"ReleaseDelay=1",
    b"Version=2",
    b"Include other.conf",
]


@pytest.fixture(scope="module")
def plugin_reader(tmp_path_factory):
    program = tmp_path_factory.mktemp("reader") / "reader"
    names = ("util", "text", "enums", "config", "conf_syntax", "conf_values")
    sources = [CORE / f"{name}.c" for name in names]
    command = ["cc", "-D_GNU_SOURCE", "-I", CORE.parent, *sources, "-xc", "-", "-o", program]
    subprocess.run(command, input=READER.encode(), check=True)
    return program


@pytest.mark.parametrize("content", FILES, ids=range(len(FILES)))
def test_reads_as_the_plugin_does(plugin_reader, tmp_path, content):
    path = tmp_path / "releasable.conf"
    path.write_bytes(content)
    try:
        conf = read_releasable_conf(path)
    except InputError:
        ours = ["refused"]
    else:
        ours = [conf.mode] + [
            f"{each.tres} {each.seconds('ReleaseTimeout', DEFAULT_RELEASE_TIMEOUT)} "
            + each.value("PreResume")
            for each in conf.resources
        ]
    theirs = subprocess.run(plugin_reader, input=content, capture_output=True, check=True)
    assert ours == theirs.stdout.decode().splitlines()


def test_every_line_that_the_example_suggests_is_accepted(tmp_path):
    path = tmp_path / "releasable.conf"
    path.write_bytes(UNCOMMENTED_EXAMPLE)
    assert [each.tres for each in read_releasable_conf(path).resources] == [
        "license/abaqus",
        "license/abaqus@flex",
        "license/fluent",
        "license/nastran",
        "gres/license:abaqus",
    ]
