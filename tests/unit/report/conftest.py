"""A page in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const ids = () => all("g.job").map((row) => row.dataset.id);
const set = (selector, value, event) => {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event(event));
};
"""


@pytest.fixture
def chromium(tmp_path):
    """Open the page, run a script in it, and give what that returns."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")

    def browse(text, script, width=1300):
        probe = f"document.body.dataset.seen = JSON.stringify((() => {{{HELPERS}{script}}})())"
        page = tmp_path / "page.html"
        page.write_text(f"{text}<script>{probe}</script>")
        options = ["--headless", "--no-sandbox", f"--window-size={width},1200", "--dump-dom"]
        options += ["--disable-background-networking", f"--user-data-dir={tmp_path}/profile"]
        done = subprocess.run(
            [browser, *options, page.as_uri()], capture_output=True, text=True, timeout=120
        )
        seen = re.search(r'data-seen="([^"]*)"', done.stdout)
        assert seen, done.stderr
        return json.loads(html.unescape(seen[1]))

    return browse
