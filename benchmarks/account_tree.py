"""500 accounts, three levels deep, each of which owns a part of its parent's share."""

from collections.abc import Iterator

_DIVISIONS, _DEPARTMENTS, _TEAMS = 5, 9, 10
_CHILDREN = {"root": [f"d{number}" for number in range(_DIVISIONS)]}
_CHILDREN |= {top: [f"{top}-{n}" for n in range(_DEPARTMENTS)] for top in _CHILDREN["root"]}
_MIDDLE = [name for top in _CHILDREN["root"] for name in _CHILDREN[top]]
_CHILDREN |= {middle: [f"{middle}-{n}" for n in range(_TEAMS)] for middle in _MIDDLE}
LEAVES = [name for middle in _MIDDLE for name in _CHILDREN[middle]]


def sacctmgr_lines() -> Iterator[str]:
    for parent, children in _CHILDREN.items():
        yield f"add account {','.join(children)} parent={parent}"
    yield f"add user root account={','.join(LEAVES)}"


def shares(pool: int) -> str:
    """A value for Owners."""
    team = pool // len(LEAVES)
    sizes = dict.fromkeys(_CHILDREN["root"], team * _TEAMS * _DEPARTMENTS)
    sizes |= dict.fromkeys(_MIDDLE, team * _TEAMS) | dict.fromkeys(LEAVES, team)
    return ",".join(f"{name}:{size}" for name, size in sizes.items())
