"""Brings the manifest of a model that an earlier release saved up to today's format."""

import platform
from pathlib import Path
from typing import Any

from nerloom.errors import log

FORMAT_VERSION = 2


def upgrade(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    if manifest["format_version"] == 1:
        # One calibration served every label.
        training = manifest["training"]
        line = training.get("calibration")
        training["calibration"] = dict.fromkeys(manifest["labels"], line) if line else {}
        manifest.pop("implied", None)
        export = manifest.get("export", {})
        on_x86 = platform.machine().lower() in ("x86_64", "amd64")
        if export.get("int8") and "tolerance" not in export and on_x86:
            log.warning(
                f"{folder} is an int8 export of the first release, which can give noise on x86 "
                "processors without VNNI, and cannot detect that. Export the model again."
            )
    return manifest | {"format_version": FORMAT_VERSION}
