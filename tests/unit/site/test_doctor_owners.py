"""The checks of Owners. scenarios/site/ has them against a real slurmdbd."""

import pytest

from slurm_releasable.site import live
from slurm_releasable.site.doctor import owners, preemption
from slurm_releasable.site.doctor.finding import Site
from slurm_releasable.slurm.conf import parse_conf
from slurm_releasable.slurm.releasable_conf import parse_releasable_conf

ABAQUS = "license/abaqus"
SLURM = """\
SelectType=select/cons_tres_releasable
SelectTypeParameters=CR_Core
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
Licenses=abaqus:100
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=limits
PartitionName=batch
"""
PARENTS = {"root": "", "cae": "root", "crash": "cae", "front": "crash", "nvh": "cae"}


def site(shares="crash:60,nvh:30%", more="", **facts):
    text = f"LicenseName=abaqus Server=None Owners={shares}"
    return Site(parse_conf(SLURM + more), parse_releasable_conf(text.encode(), "file"), **facts)


def test_owners_need_no_second_partition():
    assert [*preemption.check(site()), *owners.check(site())] == []
    assert [each.check for each in preemption.check(site(""))] == ["no-higher-tier"]


@pytest.mark.parametrize(
    ("checked", "severity", "check", "words"),
    [
        (site(more="AccountingStorageEnforce=nosteps"), "error", "owners-not-enforced", "ons,nos"),
        (site(more="AccountingStorageType=none"), "error", "owners-not-enforced", "no slurmdbd"),
        (site(more="SchedulerParameters=bf_licenses"), "warning", "bf-licenses", "Remove"),
        (site("crash:101"), "error", "shares", "add up to 101"),
        (site("crash:60,nvh:50%"), "warning", "shares", "unless some are of sub-accounts"),
        (
            site(more="PartitionName=top PriorityTier=2 PreemptMode=OFF"),
            "note",
            "cannot-borrow",
            "Set PreemptMode=SUSPEND on top",
        ),
    ],
)
def test_what_the_files_show(checked, severity, check, words):
    (found,) = owners.check(checked)
    assert (found.severity, found.check) == (severity, check)
    assert words in found.message + found.fix


@pytest.mark.parametrize(
    ("shares", "limits", "expected"),
    [
        ("crash:60,front:60,nvh:40%", {"crash": 100}, None),
        ("crash:60,nhv:30", {}, ("error", "Did you mean nvh?")),
        ("crash:60,nvh:41%", {}, ("error", "add up to 101, and the pool has 100")),
        ("crash:60,front:61%", {}, ("error", "add up to 61, and crash owns 60")),
        ("crash:60,nvh:30", {"crash": 60}, ("warning", "crash can borrow nothing")),
        ("crash:60,nvh:30", {"crash": 70}, ("note", "crash can borrow only 10")),
        ("crash:60,front:20,nvh:30", {"cae": 80}, ("warning", "cae cannot even use the 90")),
    ],
)
def test_what_the_database_shows(monkeypatch, shares, limits, expected):
    accounts = {
        name: live.Account(parent, {ABAQUS: limits[name]} if name in limits else {})
        for name, parent in PARENTS.items()
    }
    monkeypatch.setattr(live, "accounts", lambda config: accounts)
    monkeypatch.setattr(live, "license_counts", lambda: {ABAQUS: live.Count(100, 0, 100)})
    found = list(owners.check_accounts(site(shares)))
    assert [each.severity for each in found] == ([expected[0]] if expected else [])
    assert all(expected[1] in each.message + each.fix for each in found)
