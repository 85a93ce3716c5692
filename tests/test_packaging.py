"""What the package asks for installs, on each platform and after the next release of a library."""

import tomllib

import pytest
from conftest import ROOT
from packaging.requirements import Requirement

INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}


@pytest.mark.parametrize(
    ("name", "version", "platform", "admitted"),
    [
        ("httpx", "1.0", LINUX, False),
        ("libcst", "1.10.0", LINUX, True),
        ("libcst", "1.10.0", INTEL_MAC, False),
        ("libcst", "1.8.6", INTEL_MAC, True),
    ],
)
def test_versions_that_are_known_not_to_work_are_kept_out(name, version, platform, admitted):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    named = [r for r in map(Requirement, project["dependencies"]) if r.name == name]
    (requirement,) = [r for r in named if r.marker is None or r.marker.evaluate(platform)]
    assert (version in requirement.specifier) is admitted
