"""The cache costs time when it is damaged, and never changes a result."""

import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import tracker

from tracker import Tracker
from tracker.apidiff.diff import ApiDiff
from tracker.usage.readers.python import file

OLD = "def old_solve(): ...\ndef fit(a, fast=0): ...\ndef sumAll(a): return a + 1"
NEW = "def fit(a): ...\ndef sum_all(a): return a + 1"
PROJECT = {
    "requirements.txt": "gadget==1.0",
    "a.py": "import gadget\ngadget.old_solve()",
    "b.py": "from helpers import train\ntrain(1, fast=2)",
    "helpers.py": "import gadget\ndef train(a, **options):\n    return gadget.fit(a, **options)",
}
FOUND = [("a.py", 2), ("b.py", 2)]


@pytest.fixture(autouse=True)
def app(world, services):
    services.wheel("gadget", "1.0", OLD)
    services.wheel("gadget", "2.0", NEW)
    for name, text in PROJECT.items():
        world.write(f"app/{name}", text)


def places(**options):
    return sorted((finding.path, finding.line) for finding in Tracker().check("app", **options).findings)


def entries(world):
    return [path for path in (world.data / "cache").glob("*/*") if path.parent.name != "uv"]


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def rename_a_function(path):
    path.write_bytes(path.read_bytes().replace(b"def sum_all(a)", b"def old_solve("))


def take_a_neighbour(path):
    shutil.copyfile(min(path.parent.iterdir()), path.with_name("copy"))
    path.with_name("copy").replace(path)


def become_a_folder(path):
    path.unlink()
    path.mkdir()


@pytest.mark.parametrize(
    "damage",
    [
        os.remove,
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, path.stat().st_size - 1),
        flip_a_bit,
        rename_a_function,
        take_a_neighbour,
        become_a_folder,
    ],
)
def test_damage_changes_no_report(world, damage):
    Tracker().check("app")
    report = Tracker().check("app")
    assert {path.parent.name for path in entries(world)} >= {"sources", "parsed", "code"}
    for path in entries(world):
        damage(path)
    assert Tracker().check("app") == report
    assert places() == FOUND


def test_a_cache_that_cannot_be_written(world):
    for section in ("sources", "parsed", "code"):
        world.write(f"data/cache/{section}", "")
    assert places() == FOUND


def test_checks_at_once(world):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: places(), range(3))) == [FOUND] * 3


def test_only_a_changed_file_is_read_again(world, monkeypatch):
    places()
    read, paths = file.read, []
    monkeypatch.setattr(file, "read", lambda path, *more: paths.append(path.name) or read(path, *more))
    world.write("app/a.py", "import gadget\n\ngadget.old_solve()")
    assert (places(), paths) == ([("a.py", 3), ("b.py", 2)], ["a.py"])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", "import gadget\ngadget.fit(1)      ", [("b.py", 2)]),
        ("helpers.py", "import gadget\ndef train(a, **options):\n    return gadget.fit(a)", [("a.py", 2)]),
        ("helpers.py", "import gadget\ndef train(a, fast):\n    return gadget.fit(a)", [("a.py", 2)]),
        ("helpers.py", "from gadget import fit as train", FOUND),
    ],
)
def test_an_edit_counts_also_for_the_files_that_did_not_change(world, name, text, expected):
    assert places() == FOUND
    before = (world.root / "app/a.py").stat()
    os.utime(world.write(f"app/{name}", text), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert places() == expected
    world.write(f"app/{name}", PROJECT[name])
    assert places() == FOUND


def test_an_empty_file_counts_too(world):
    world.write("app/kit/gadget.py", OLD)
    world.write("app/kit/c.py", "import gadget\ngadget.old_solve()")
    assert places() == FOUND
    world.write("app/kit/__init__.py", "")
    assert places() == [*FOUND, ("kit/c.py", 2)]


def test_trying_a_fix_leaves_the_new_version_as_it_is(world):
    world.write("app/c.py", "import gadget\ngadget.sumAll(1)")
    world.write("app/d.py", "import gadget\ngetattr(gadget, 'sumAll')(1)")
    for _ in range(2):
        left = world.json("check", "app", "--fix")["findings"]
        assert sorted(finding["path"] for finding in left) == ["a.py", "b.py", "d.py"]


def test_the_text_of_the_project_is_not_stored(world):
    world.write("app/a.py", "import gadget  # A remark that is found nowhere else.")
    places()
    assert not any(b"nowhere else" in path.read_bytes() for path in entries(world))


def test_one_bound_holds_for_all_of_it(world, monkeypatch):
    places()
    used_long_ago = list(world.data.glob("cache/code/*"))
    for path in used_long_ago:
        os.utime(path, (0, 0))
    world.write("other/a.py", "import gadget")
    Tracker().check("other", from_=["gadget==1.0"])
    assert {path.exists() for path in used_long_ago} == {False}
    monkeypatch.setenv("TRACKER_CACHE_MB", "0.001")
    assert places() == FOUND
    sizes = [path.stat().st_size for path in (world.data / "cache").rglob("*") if path.is_file()]
    assert 0 < sum(sizes) <= 1049


# Each file, with what it may be edited to. Together they lead through every kind of input of the differ.
VARIANTS = {
    "kit/__init__.py": ["from kit.core import *", "from kit.other import *", "from gadget import *"],
    "kit/core.py": [
        "from gadget import Base\nimport gadget\ndef fit(a, **options): return gadget.fit(a, **options)",
        "import gadget\n__all__ = ['fit']\ndef fit(a, **options): return gadget.fit(a, **options)",
        "import gadget\n__all__ = ['Base']\ndef fit(a, **options): return gadget.fit(a, **options)",
        "from gadget import fit, Base",
        "from plugin import Base\ndef fit(a, fast): ...",
        "def fit(:",
    ],
    "kit/other.py": [
        "from kit.core import fit, Base",
        "import gadget\nclass Base: ...\ndef fit(a, **options): return gadget.fit(a)",
        "import gadget\nclass Base(gadget.Base):\n    def stop(self): ...",
    ],
    "make.py": ["import kit\ndef make(): return kit.Base()", "def make(): return 1"],
    "use.py": ["import kit\nkit.fit(1, fast=2)", "from kit import fit\nfit(2, fast=3)\nfit(1)"],
    "again.py": ["import kit\nkit.fit(1, fast=2)", "from make import make\nmake().stop()"],
    "sub.py": ["import kit\nclass Own(kit.Base):\n    def hook(self): ...\nOwn().stop()", "x = 1"],
    "listed/__init__.py": ["from listed.first import *\nfrom listed.second import *"],
    "listed/first.py": ["__all__ = ['fit']\ndef fit(a, fast): ..."],
    "listed/second.py": ["from gadget import fit\n__all__ = []", "from gadget import fit\n__all__ = ['fit']"],
    "starred.py": ["import listed\nlisted.fit(1, fast=5)"],
    "plugged.py": ["import gadget\ngadget.Remote().run()", "x = 1"],
    "caller.py": ["def call(thing): thing.hook()", "def call(thing): ..."],
}
BASE = "\nclass Base:\n    def run(self): self.hook()\n    def hook(self): ...\n    def stop(self): ..."


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_report_is_that_of_a_first_check(world, services, seed):
    remote = "\nimport unseen\nclass Remote(unseen.Mixin): ..."
    services.wheel("gadget", "1.1", OLD + BASE + remote, requires=["unseen"])
    services.wheel("gadget", "2.1", NEW + "\nclass Base: ..." + remote, requires=["unseen"])
    services.wheel("plugin", "1.0", "import gadget\nclass Base(gadget.Base): ...", requires=["gadget"])
    world.write("app/requirements.txt", "gadget==1.1\nplugin==1.0")
    chance, reports = random.Random(seed), set()
    for name, texts in VARIANTS.items():
        world.write(f"app/{name}", texts[0])
    edits = [(name, text) for name, texts in VARIANTS.items() for text in texts[1:]]
    places()
    # Each edit alone and then undone, or all of them on top of each other.
    steps = [step for name, text in edits for step in ((name, text), (name, VARIANTS[name][0]))]
    for name, text in chance.sample(steps, len(steps)) if seed else steps:
        world.write(f"app/{name}", text)
        report = Tracker().check("app")
        kept = (world.data / "cache/code").rename(world.root / "kept")
        assert report == Tracker().check("app")
        shutil.rmtree(world.data / "cache/code")
        kept.rename(world.data / "cache/code")
        reports.add(report.model_dump_json())
    assert len(reports) > 3


def test_only_the_files_that_an_edit_concerns_are_compared_again(world, monkeypatch):
    world.write("app/c.py", "import gadget\ngadget.fit(3)")
    world.write("app/d.py", "from helpers import train\ntrain(4)")
    places()
    affecting, asked = ApiDiff.affecting, set()

    def spy(diff, reference):
        asked.update(reference.arguments)
        return affecting(diff, reference)

    monkeypatch.setattr(ApiDiff, "affecting", spy)
    world.write("app/helpers.py", PROJECT["helpers.py"] + "\n")
    assert (places(), "3" in asked, "4" in asked) == (FOUND, False, True)


@pytest.mark.slow
def test_many_references_are_shared_out_with_the_same_result(world, services):
    services.wheel("plugin", "1.0", "from gadget import fit", requires=["gadget"])
    world.write("app/requirements.txt", "gadget==1.0\nplugin==1.0")
    calls = "".join(f"gadget.fit({number})\n" for number in range(300))
    for number in range(20):
        world.write(f"app/m{number:02}.py", f"import gadget\n{calls}gadget.old_solve()")
    # Only a file outside the sample needs that package.
    world.write("app/m99.py", "import plugin\nplugin.fit(1, fast=2)")
    done = tracker("check", "app", "--format", "json")
    found = sorted((finding["path"], finding["line"]) for finding in json.loads(done.stdout)["findings"])
    assert found == [*FOUND, *((f"m{number:02}.py", 302) for number in range(20)), ("m99.py", 2)]
