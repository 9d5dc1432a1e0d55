import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slurm_releasable.slurm.shares import Share, balances


@pytest.mark.parametrize(
    ("crash", "nvh", "others", "expected"),
    [
        (0, 0, 0, {"crash": (0, 0), "nvh": (0, 0)}),
        (0, 100, 0, {"crash": (60, 0), "nvh": (0, 70)}),
        (0, 40, 0, {"crash": (0, 0), "nvh": (0, 10)}),
        (20, 55, 0, {"crash": (15, 0), "nvh": (0, 25)}),
        (0, 0, 40, {"crash": (20, 0), "nvh": (10, 0)}),
        (60, 30, 50, {"crash": (0, 0), "nvh": (0, 0)}),
    ],
    ids=["idle", "all-lent", "unowned-first", "part", "no-owner", "shrunken-pool"],
)
def test_two_departments(crash, nvh, others, expected):
    owners = {"crash": Share(None, 60, crash), "nvh": Share(None, 30, nvh)}
    assert balances(100, crash + nvh + others, owners) == expected


def test_a_sub_account_lends_to_its_siblings_and_with_its_parent():
    def front(crash, nvh):
        owners = {
            "front": Share("crash", 20, 0),
            "crash": Share(None, 60, crash),
            "nvh": Share(None, 40, nvh),
        }
        return balances(100, crash + nvh, owners)["front"].lent

    assert [front(40, 0), front(55, 0), front(0, 80), front(0, 85), front(70, 0)] == [
        0,
        15,
        0,
        5,
        20,
    ]


@settings(derandomize=True, database=None, max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), max_size=6), st.integers(0, 50))
def test_in_a_pool_that_is_all_owned_what_is_lent_is_borrowed(pairs, others):
    owners = {f"a{n}": Share(None, share, used) for n, (share, used) in enumerate(pairs)}
    pool, used = sum(share for share, _ in pairs), others + sum(used for _, used in pairs)
    result = balances(pool, used, owners)
    borrowed = others + sum(each.borrowed for each in result.values())
    assert sum(each.lent for each in result.values()) == borrowed - max(0, used - pool)
    assert all(result[name].lent <= max(0, each.share - each.used) for name, each in owners.items())
