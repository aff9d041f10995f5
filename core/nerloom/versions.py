"""The versions behind a result."""

import re
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version


def library_versions(distributions: Iterable[str]) -> dict[str, str]:
    """Of some distributions, and of what they always require."""
    versions = {}
    for distribution in distributions:
        with suppress(PackageNotFoundError):
            versions[distribution] = version(distribution)
            for requirement in requires(distribution) or ():
                if "extra ==" not in requirement:
                    name = re.split(r"[^\w.-]", requirement)[0]
                    with suppress(PackageNotFoundError):
                        versions[name] = version(name)
    return versions
