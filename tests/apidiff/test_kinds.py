"""Runs the example that lies beside each kind of change, through `inspect` and through `check`."""

import tomllib
from pathlib import Path

import pytest
import wheels

from tracker import Tracker
from tracker.apidiff import kinds
from tracker.evidence import facts
from tracker.pipeline import inspection

FOLDER = Path(kinds.__file__).parent
EXAMPLES = pytest.mark.parametrize("file", sorted(FOLDER.glob("*.toml")), ids=lambda file: file.stem)


def wheel(example, side, version):
    """A side is the text of `acme/__init__.py`, or a table of files. `SIDE_scripts` are its commands."""
    files = example[side] if isinstance(example[side], dict) else {"__init__.py": example[side]}
    files = {f"acme/{name}": text for name, text in files.items()}
    if scripts := example.get(f"{side}_scripts"):
        files[f"acme-{version}.dist-info/entry_points.txt"] = f"[console_scripts]\n{scripts}"
    return f"acme-{version}-py3-none-any.whl", wheels.build("acme", version, files)


def both_wheels(example):
    return wheel(example, "old", "1.0"), wheel(example, "new", "2.0")


@EXAMPLES
def test_the_history_has_it(world, file):
    example = tomllib.loads(file.read_text("utf-8"))
    comparison = inspection.compare_files(*(world.write(*version) for version in both_wheels(example)))
    titles = [change.title for change, _ in facts.to_changes(comparison)]
    assert (example["title"] in titles) is example.get("in_history", True), titles


@EXAMPLES
def test_a_check_finds_it_in_the_affected_code_alone(world, services, file):
    example = tomllib.loads(file.read_text("utf-8"))
    for version in both_wheels(example):
        services.upload(*version)
    suffix = example.get("suffix", ".py")
    for name in ("affected", "unaffected"):
        world.write(
            f"app/{name}{suffix}", example[name] if "suffix" in example else f"import acme\n{example[name]}"
        )
    world.write("app/main.py", "import acme")
    report = Tracker().check("app", from_=["acme==1.0"], to=["acme==2.0"])
    assert {(f.path, f.change.title) for f in report.findings} == {(f"affected{suffix}", example["title"])}


def test_each_kind_that_reads_symbols_has_an_example():
    for kind in kinds.KINDS.values():
        if "find" in vars(kind):
            assert (FOLDER / f"{kind.__module__.rpartition('.')[2]}.toml").exists(), kind
