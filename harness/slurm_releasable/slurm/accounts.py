"""The tree of accounts and its limits on tokens, from what sacctmgr prints."""

import re
from collections.abc import Mapping

_TOKEN_LIMIT = re.compile(r"((?:license|gres)/[^=,]+)=(\d+)")


def parse_rows(text: str, columns: int) -> list[list[str]]:
    """The output of `sacctmgr --noheader --parsable2`."""
    return [row for line in text.splitlines() if len(row := line.split("|")) == columns]


def token_limits(tres: str) -> dict[str, int]:
    """The licenses and GRES of a value such as GrpTRES, by TRES name."""
    return {name: int(size) for name, size in _TOKEN_LIMIT.findall(tres)}


def lineage(account: str, parents: Mapping[str, str | None]) -> list[str]:
    """The account, and then each one above it."""
    accounts = [account]
    while (parent := parents.get(accounts[-1])) and parent not in accounts:
        accounts.append(parent)
    return accounts
