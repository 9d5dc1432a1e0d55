"""What the pages share. Each is one file that loads nothing."""

from collections.abc import Iterator
from typing import Any

import jinja2

# page.css has a color for each of so many accounts, and one for all the others.
MOST_ACCOUNTS = 8
OTHER_ACCOUNTS = "(other)"


def render(template: str, **values: Any) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(template).generate(**values)
