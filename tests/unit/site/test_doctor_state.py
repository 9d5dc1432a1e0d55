from slurm_releasable.site.doctor.finding import Site
from slurm_releasable.site.doctor.saved_state import check_file
from slurm_releasable.slurm.conf import parse_conf
from slurm_releasable.slurm.releasable_conf import ReleasableConf


def findings(folder):
    site = Site(parse_conf(f"StateSaveLocation={folder}\n"), ReleasableConf("releasable.conf"))
    return list(check_file(site))


def test_an_unusable_state_file_is_named_before_the_controller_starts(tmp_path):
    assert findings(tmp_path) == []
    path = tmp_path / "releasable_state"
    path.write_text("releasable_state 1\njob 1 0 5\n")
    (found,) = findings(tmp_path)
    assert (found.check, found.file, found.line) == ("state-file", str(path), 2)
    assert "cut short" in found.message

    kept = path.rename(f"{path}.unusable.1700000000")
    assert [(each.check, each.file) for each in findings(tmp_path)] == [("state-file", str(kept))]
