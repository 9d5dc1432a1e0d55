"""Every relative link in the manual leads to a file, and every anchor to a heading."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

REPOSITORY = Path(__file__).parents[2]
PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])


def without_code_blocks(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """The anchors that GitHub gives the page's headings; it numbers those that repeat."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.*?) *$", without_code_blocks(page), re.M):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page):
    prose = re.sub(r"`[^`]*`", "", without_code_blocks(page))
    for link in re.findall(r"\]\(([^)\s]+)", prose):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and url.fragment not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 1. Run `it`\n## Twice\n## Twice\n```sh\n# comment\n[code](code.md)\n```\n"
        "[`a`](#1-run-it) [b](page.md#twice-1) [c](https://example.org/#x) `[d](span.md)`\n"
        "[e](gone.md) [f](page.md#gone) [g](#comment)\n"
    )
    assert list(broken_links(page)) == ["gone.md", "page.md#gone", "#comment"]
