import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.site.mode import quiesced, replace_file, restored
from slurm_releasable.slurm.releasable_conf import read_releasable_conf


@pytest.mark.parametrize(
    "content",
    [
        b"LicenseName=abaqus",
        b"\xef\xbb\xbfLicenseName=abaqus\r\n# caf\xe9\r\n",
        b"\xef\xbb\xbfmode = observe # for a week\r\nLicenseName=abaqus\r\n",
        b'# Mode=Observe\nMode="Enforce" \\\n  EventLog=/var/log/mode=x\nLicenseName=abaqus\n',
        b"LicenseName=abaqus\nMode=Observe",
        b"# old Mac\rLicenseName=abaqus\r\xc2\xa0Mode\xc2\xa0=\xc2\xa0Observe\r",
    ],
)
def test_undo_gives_back_every_byte(tmp_path, content):
    path = tmp_path / "releasable.conf"
    path.write_bytes(content)
    for _ in range(2):
        replace_file(path, quiesced(path))
        conf = read_releasable_conf(path)
        assert (conf.mode, [each.name for each in conf.resources]) == ("Quiesce", ["abaqus"])
    for _ in range(2):
        replace_file(path, restored(path))
        assert path.read_bytes() == content


def test_undo_of_a_quiesce_by_hand_enforces(tmp_path):
    path = tmp_path / "releasable.conf"
    path.write_text("Mode=quiesce\n")
    assert restored(path) == b"Mode=Enforce\n"


def test_a_link_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "releasable.conf"
    real.write_text("LicenseName=abaqus\n")
    real.chmod(0o640)
    link.symlink_to(real)
    replace_file(link, quiesced(link))
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert read_releasable_conf(real).mode == "Quiesce"


def test_a_broken_file_is_refused(tmp_path):
    path = tmp_path / "releasable.conf"
    path.write_text("LicenseName=abaqus\nMdoe=Enforce\n")
    with pytest.raises(
        InputError, match=r"releasable\.conf:2: unknown key Mdoe; did you mean Mode"
    ):
        quiesced(path)
