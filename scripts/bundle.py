"""Hatch's build hook: put the plugin's sources, docker/ and the scenarios into the wheel."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it finds them in the checkout
            return
        root = Path(self.root)
        sys.path.insert(0, str(root / "harness"))
        from slurm_releasable import bundled

        for name in bundled.CONTENTS:
            for path in bundled.source_files(root / name):
                target = f"slurm_releasable/_bundled/{path.relative_to(root)}"
                build_data["force_include"][str(path)] = target
