"""The C build and its unit tests, in the image, which has Slurm's tree."""

import re

import pytest

from slurm_releasable import bundled
from slurm_releasable.cluster.docker.build_container import SLURM_SOURCE, build_container
from slurm_releasable.cluster.docker.image import ensure_image
from slurm_releasable.cluster.docker.plugin import source_files


@pytest.fixture(scope="module")
def container():
    with build_container(ensure_image(print)) as container:
        container.put(source_files([*bundled.CONTENTS, "docs"]), "source")
        container.run("cd source && autoreconf -i", timeout=900, check=True)
        yield container


def in_a_new_folder(container, script):
    result = container.run(f'cd "$(mktemp -d -p .)" && {script}', timeout=1800)
    return result.status, result.output


def test_unit_tests_pass_under_sanitizers_with_no_slurm(container):
    configure = "../source/configure --without-slurm-source --enable-werror --enable-sanitizers"
    status, output = in_a_new_folder(container, f"{configure} && make -j$(nproc) check VERBOSE=1")
    assert status == 0, output
    assert re.search(r"^# PASS: +[1-9]", output, re.M), output


def test_distcheck_passes(container):
    distcheck = "make -j$(nproc) distcheck DISTCHECK_CONFIGURE_FLAGS=--enable-werror VERBOSE=1"
    configure = f"../source/configure --with-slurm-source={SLURM_SOURCE}"
    status, output = in_a_new_folder(container, f"{configure} && {distcheck}")
    assert status == 0, output


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("rm -r tree", "no folder"),
        ("rm tree/META", "not a Slurm source tree"),
        ("rm tree/config.h", "not configured"),
        ("sed -i '/Major:/s/24/23/' tree/META", "is not supported"),
    ],
)
def test_configure_names_what_is_wrong_with_the_tree(container, damage, cause):
    copy = f"mkdir tree && cp -r {SLURM_SOURCE}/{{META,config.h,slurm}} tree"
    configure = "../source/configure --with-slurm-source=tree"
    status, output = in_a_new_folder(container, f"{copy} && {damage} && {configure}")
    assert status != 0
    assert cause in output


def test_core_survives_100000_random_sequences(container):
    configure = "../source/configure --without-slurm-source"
    script = f"{configure} && make -j$(nproc) test_machine && ./test_machine 100000"
    status, output = in_a_new_folder(container, script)
    assert status == 0, output
    assert re.search(r"^100000 sequences", output, re.M), output
