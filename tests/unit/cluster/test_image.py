from types import SimpleNamespace

import pytest

from slurm_releasable.cluster.docker import image
from slurm_releasable.errors import SetupError


def test_color_codes_reach_neither_the_progress_line_nor_the_error(monkeypatch):
    messages = [{"stream": "\x1b[91mW: no key\n\x1b[0m"}, {"error": "status 100"}]
    monkeypatch.setattr(image, "api", lambda: SimpleNamespace(build=lambda **_: messages))
    shown = []
    with pytest.raises(SetupError, match=r"status 100\n    W: no key$"):
        image.build("tag", {}, "base", shown.append)
    assert shown[1:] == ["building the image: W: no key"]
