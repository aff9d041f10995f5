"""Takes the small install's metadata and packages from the project above it."""

import tomllib
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
WHOLE = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


class Metadata(MetadataHookInterface):
    """The project's own, with fewer dependencies."""

    def update(self, metadata):
        project = WHOLE["project"]
        metadata.update({key: project[key] for key in metadata["dynamic"]})
        left_out = self.config["left-out"]
        needed = [
            line for line in project["dependencies"] if Requirement(line).name not in left_out
        ]
        for extra in self.config["extras"]:
            needed += project["optional-dependencies"][extra]
        metadata["dependencies"] = needed


class Packages(BuildHookInterface):
    """Every package of the project's wheel, and its licence."""

    def initialize(self, version, build_data):
        for package in WHOLE["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
            build_data["force_include"][str(ROOT / package)] = Path(package).name
        build_data["extra_metadata"][str(ROOT / "LICENSE")] = "LICENSE"
