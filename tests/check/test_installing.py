"""Whether a plan installs, as uv resolves it on real wheels."""

import pytest
import wheels
from osv_records import START, record
from repositories import commit, write

from tracker import Tracker
from tracker.config import settings
from tracker.model.machines import Machine
from tracker.model.resolving import Question
from tracker.sources import resolver
from tracker.sources.network import Network
from tracker.sources.uv import Uv

LINUX, MACOS = "py3-none-manylinux_2_28_x86_64", "py3-none-macosx_11_0_arm64"


@pytest.fixture
def index(world, services):
    """widget 2 needs a newer splitter, which needs a newer hub."""
    for version, needs in (("1.0.0", "splitter<2"), ("2.0.0", "splitter>=2")):
        services.wheel("widget", version, "def fit(): ...", [needs])
        services.release(f"v{version}", "- Tidy")
    for version in ("1.0", "2.0", "2.1", "3.0"):
        services.wheel("splitter", version, requires=[f"hub>={version[0]}"])
        services.wheel("hub", version)
    world.write("app/a.py", "import widget\nwidget.fit()")
    return services.wheel


def check(world, pins, **options):
    world.write("app/requirements.txt", pins)
    return Tracker(offline=options.pop("offline", False)).check("app", **{"to": ["widget==2.0.0"], **options})


def moves(report):
    return {move.package: (move.to, move.line, move.blocks) for move in report.moves}


def gaps(report):
    return [(gap.message, gap.incomplete) for gap in report.unchecked if gap.kind == "requirements"]


@pytest.mark.parametrize(
    ("pins", "moved"),
    [
        ("splitter==1.0", {"splitter": ("2.0", 2, True)}),
        ("splitter>=1,<2", {"splitter": ("2.0", 2, True)}),
        ("hub==1.0", {"hub": ("2.0", 2, True)}),
        ("splitter==1.0\nhub==1.0", {"splitter": ("2.0", 2, True), "hub": ("2.0", 3, True)}),
        ("splitter==1.0\nhub==2.1", {"splitter": ("2.0", 2, True)}),
        ("splitter>=1\nhub==2.1", {}),
        ("splitter==1.0; sys_platform == 'darwin'", {}),
    ],
)
def test_the_pins_that_must_move_with_their_lowest_versions(world, index, pins, moved):
    report = check(world, f"widget==1.0.0\n{pins}")
    assert (report.verdict, moves(report)) == ("blocked" if moved else "nothing-found", moved)
    assert all(f"move {name} to 2.0" in str(report.blockers) for name in moved)


def test_a_pin_is_not_moved_to_a_pre_release(world, index):
    index("splitter", "2.0.1rc1", requires=["hub>=2"])
    index("widget", "2.1.0", "def fit(): ...", ["splitter>2.0"])

    report = check(world, "widget==1.0.0\nsplitter==1.0", to=["widget==2.1.0"])
    assert moves(report) == {"splitter": ("2.1", 2, True)}


def test_a_pin_for_one_platform_blocks_there(world, index):
    pins = "widget==1.0.0\nsplitter==1.0; sys_platform == 'darwin'"
    assert check(world, pins, platform="macos-arm64").verdict == "blocked"


def test_an_untracked_package_that_holds_the_target_back(world, index):
    for version, needs in (("1.0", "widget<2"), ("1.1", "widget<2"), ("1.2", "widget<3"), ("1.3", "widget")):
        index("plugin", version, requires=[needs])
    assert moves(check(world, "widget==1.0.0\nplugin==1.0")) == {"plugin": ("1.2", 2, True)}


@pytest.mark.parametrize("pin", ["ours==1.0", "hub==7.7"])
def test_what_the_index_lacks_is_unchecked_and_hides_no_conflict(world, index, pin):
    report = check(world, f"widget==1.0.0\n{pin}")
    assert (report.blockers, [pin in message for message, _ in gaps(report)]) == ((), [True])
    assert moves(check(world, f"widget==1.0.0\n{pin}\nsplitter==1.0")) == {"splitter": ("2.0", 3, True)}


def test_nothing_is_built(world, services, index):
    services.upload("native-1.0.tar.gz", b"It would fail if it were unpacked")
    report = check(world, "widget==1.0.0\nnative==1.0")
    assert (report.blockers, "native==1.0" in gaps(report)[0][0]) == ((), True)


def test_a_resolver_that_fails_makes_it_incomplete(world, services, index):
    services.faults["/simple/hub/"] = lambda handler: handler.reply(400)
    report = check(world, "widget==1.0.0")
    assert (report.verdict, "whether the pins install together" in gaps(report)[0][0]) == ("incomplete", True)


def test_offline_the_stored_requirements_stand_in(world, services, index):
    check(world, "widget==1.0.0\nsplitter==1.0")
    services.seen.clear()
    report = check(world, "widget==1.0.0\nsplitter==1.0", offline=True)
    assert (report.verdict, services.seen) == ("blocked", [])
    assert "offline, only the stored requirements were compared" in gaps(report)[0][0]


def test_without_a_target_the_stack_moves_together(world, index):
    report = check(world, "widget==1.0.0\nsplitter==1.0\nhub==1.0", to=[])
    assert (report.verdict, [upgrade.to for upgrade in report.upgrades]) == ("nothing-found", ["2.0.0"])
    assert moves(report) == {"splitter": ("2.0", 2, False), "hub": ("2.0", 3, False)}


def test_the_stack_goes_only_as_far_as_resolves(world, services, index):
    index("widget", "3.0.0", "def fit(): ...")
    services.release("v3.0.0", "- Tidy")
    index("plugin", "1.0", requires=["widget<2"])
    index("plugin", "2.0", requires=["widget<3"])
    world.write("app/b.py", "import plugin")
    report = check(world, "widget==1.0.0\nplugin==1.0", to=[])
    assert ({u.package: u.to for u in report.upgrades}, report.blockers) == (
        {"widget": "2.0.0", "plugin": "2.0.0"},
        (),
    )
    assert "widget 3.0.0 is newer, but plugin 2.0 needs widget<3" in report.warnings[0]


def test_a_pull_request_that_does_not_install(world, index):
    app = world.root / "app"
    commit(app, {"requirements.txt": "widget==1.0.0\nsplitter==1.0\nhub==1.0"})
    for pins, verdict in (
        ("splitter==2.0\nhub==1.0", "blocked"),
        ("splitter==2.0\nhub==2.0", "nothing-found"),
    ):
        write(app, {"requirements.txt": f"widget==2.0.0\n{pins}"})
        assert Tracker().check(app, base="HEAD").verdict == verdict


@pytest.mark.parametrize(
    ("platform", "docker", "blocked"),
    [
        (None, "", False),
        ("macos-arm64", "", True),
        ("linux-aarch64", "", False),
        (None, "linux/amd64", False),
    ],
)
def test_a_platform_that_the_target_has_dropped(world, index, platform, docker, blocked):
    for version, tag in (("1.0", LINUX), ("1.0", MACOS), ("2.0", LINUX)):
        index("native", version, tag=tag)
    world.write("app/Dockerfile", f"FROM --platform={docker} base" if docker else "")
    report = check(world, "native==1.0", to=["native==2.0"], platform=platform)
    assert [blocker.kind for blocker in report.blockers] == ["platform"] * blocked


@pytest.mark.parametrize(("old", "new"), [("1.0", "1.1"), ("1.1", "1.2")])
def test_a_windows_wheel_beside_a_source_archive_says_nothing_of_the_platform(
    world, services, index, old, new
):
    for version in ("1.0", "1.1", "1.2"):
        services.upload(
            f"native-{version}.tar.gz", wheels.source_archive("native", version, {"native.py": ""})
        )
    index("native", "1.1", tag="py3-none-win_amd64")
    pins = f"widget==1.0.0\nnative=={old}\nsplitter==1.0; sys_platform == 'win32'"
    assert check(world, pins, to=["widget==2.0.0", f"native=={new}"]).blockers == ()


@pytest.mark.parametrize("package", ["widget", "hub"], ids=["tracked", "untracked"])
def test_malware_blocks_and_is_never_the_default_target(world, services, index, package):
    index(package, "4.0.0", "def fit(): ...")
    services.advisories[package] = [record("MAL-2026-1", package=package, versions=["4.0.0"])]
    world.write("app/a.py", f"import {package}")
    report = check(world, f"{package}==2.0.0", to=[f"{package}==4.0.0"])
    assert (report.verdict, [blocker.kind for blocker in report.blockers]) == ("blocked", ["malware"])
    assert check(world, f"{package}==1.0.0", to=[]).upgrades[0].to in ("2.0.0", "3.0.0")


def test_malware_that_a_pull_request_adds(world, services, index):
    services.advisories["hub"] = [record("MAL-2026-1", START, package="hub")]
    commit(world.root / "app", {"requirements.txt": "widget==2.0.0"})
    assert check(world, "widget==2.0.0\nhub==3.0", to=[], base="HEAD").verdict == "blocked"


def test_advisories_that_come_are_told_from_those_that_stay(world, services, index):
    services.advisories["widget"] = [
        record("GHSA-stays", START),
        record("GHSA-comes", {"introduced": "2.0.0"}),
    ]
    assert {a.id: a.introduced for a in check(world, "widget==1.0.0").advisories} == {
        "GHSA-stays": False,
        "GHSA-comes": True,
    }
    assert "Upgrading introduces GHSA-comes" in world.cli("check", "app").stdout


@pytest.mark.parametrize(
    ("asked", "packages", "pair"),
    [
        (("widget==2.0.0", "splitter==1.0"), {"widget", "splitter"}, ("needed", ("splitter", ">=2"))),
        (("widget==2.0.0", "hub==1.0"), {"widget", "splitter", "hub"}, ("asked", ("hub", "==1.0"))),
        (("hub==7.7",), {"hub"}, ("asked", ("hub", "==7.7"))),
        (("absent>=1",), {"absent"}, ("asked", ("absent", ">=1"))),
    ],
)
def test_uv_explains_a_conflict_in_the_words_that_we_read(index, asked, packages, pair):
    uv = Uv(loaded := settings.load(), Network(), loaded.indexes)
    conflict = resolver.resolve(uv, Question(Machine(python="3.12"), asked))
    assert (set(conflict.packages), pair[1] in getattr(conflict, pair[0])) == (packages, True), conflict


EXTRAS = """[project]
optional-dependencies = {new = ["widget==1.0.0"], old = ["plugin==1.0"]}
[tool.uv]
conflicts = [[{extra = "new"}, {extra = "old"}]]
"""
STAGES = "FROM a AS first\nRUN pip install plugin==1.0\nFROM {}\nRUN pip install widget==1.0.0"


@pytest.mark.parametrize(
    ("files", "blocked"),
    [
        ({"pyproject.toml": EXTRAS}, False),
        ({"Dockerfile": STAGES.format("a")}, False),
        ({"Dockerfile": STAGES.format("first")}, True),
        ({"Dockerfile": "FROM a\nRUN pip install widget==1.0.0 && pip install --no-deps plugin==1.0"}, False),
        ({"requirements.txt": "widget==1.0.0", "constraints.txt": "plugin==1.0"}, False),
        ({"requirements.txt": "widget==1.0.0\nplugin", "constraints.txt": "plugin==1.0"}, True),
        ({"requirements.txt": "widget==1.0.0", "docs/requirements.txt": "plugin==1.0"}, False),
    ],
)
def test_only_what_is_installed_beside_the_target_can_block_it(world, index, files, blocked):
    index("plugin", "1.0", requires=["widget<2"])
    write(world.root / "app", files)
    assert bool(Tracker().check("app", to=["widget==2.0.0"]).blockers) == blocked


MAIN = {"requirements.txt": "widget==1.0.0"}
PROJECT = '[project]\ndependencies = ["widget==1.0.0"]\n'
EXTRA = PROJECT + 'optional-dependencies.serve = ["plugin==1.0"]'
POETRY = '[tool.poetry.dependencies]\nwidget = "1.0.0"\n'
LOCKED = '[[package]]\nname = "widget"\nversion = "1.0.0"\n[[package]]\nname = "plugin"\nversion = "1.0"'
SERVE = {"requirements/serve.txt": "plugin==1.0"}
IN_PYPROJECT = "`serve` in pyproject.toml"


@pytest.mark.parametrize(
    ("files", "option"),
    [
        (MAIN | SERVE, "file requirements/serve.txt"),
        (
            MAIN | {"requirements-serve.txt": "-r requirements.txt\nplugin==1.0"},
            "file requirements-serve.txt",
        ),
        (MAIN | {"reqs-a.txt": "widget==1.0.0\nplugin>=1", "reqs-b.txt": "hub"}, "file reqs-a.txt"),
        ({"requirements.txt": "widget==1.0.0\nhub==2.0", "reqs-a.txt": "hub==1.0"}, "file reqs-a.txt"),
        ({"requirements/base.txt": "widget==1.0.0"} | SERVE, "file requirements/serve.txt"),
        ({"pyproject.toml": PROJECT} | SERVE, "file requirements/serve.txt"),
        ({"pyproject.toml": EXTRA}, IN_PYPROJECT),
        ({"pyproject.toml": EXTRA, "uv.lock": LOCKED}, IN_PYPROJECT),
        ({"pyproject.toml": PROJECT + '[dependency-groups]\nserve = ["plugin==1.0"]'}, IN_PYPROJECT),
        (
            {
                "pyproject.toml": POETRY
                + '[tool.poetry.group.serve]\noptional = true\ndependencies.plugin = "1.0"'
            },
            IN_PYPROJECT,
        ),
        (
            {
                "pyproject.toml": POETRY
                + 'plugin = {version = "1.0", optional = true}\n[tool.poetry.extras]\nserve = ["plugin"]'
            },
            IN_PYPROJECT,
        ),
        (MAIN | {"setup.py": 'setup(extras_require={"serve": ["plugin==1.0"]})'}, "`serve` in setup.py"),
        (MAIN | {"setup.cfg": "[options.extras_require]\nserve = plugin==1.0"}, "`serve` in setup.cfg"),
        (MAIN | {"pixi.toml": '[feature.serve.pypi-dependencies]\nplugin = "==1.0"'}, "`serve` in pixi.toml"),
        ({"requirements.txt": "widget==1.0.0\n-r requirements/serve.txt"} | SERVE, None),
        ({"requirements.txt": "widget==1.0.0\n-c requirements/serve.txt"} | SERVE, None),
        ({"requirements.txt": "widget==1.0.0\nplugin==1.0"} | SERVE, None),
        ({"requirements.txt": "widget==1.0.0\nsplitter<2", "reqs-a.txt": "splitter==1.0"}, None),
        (MAIN | {"requirements/base.txt": "plugin==1.0"}, None),
        (MAIN | SERVE | {"Dockerfile": "FROM a\nRUN pip install -r requirements/serve.txt"}, None),
        (MAIN | SERVE | {"setup.py": 'setup(install_requires=read("requirements/serve.txt"))'}, None),
        ({"requirements/serve.txt": "widget==1.0.0\nplugin==1.0", "pyproject.toml": "[tool.ruff]"}, None),
        ({"pyproject.toml": PROJECT + '[dependency-groups]\ndev = ["plugin==1.0"]'}, None),
    ],
)
def test_a_conflict_with_an_option_blocks_that_option_alone(world, index, files, option):
    index("plugin", "1.0", requires=["widget<2"])
    write(world.root / "app", files)
    report = Tracker().check("app", to=["widget==2.0.0"])
    warnings = [warning for warning in report.warnings if "blocks the optional" in warning]
    if option is None:
        assert report.verdict == "blocked"
        return
    assert (report.verdict, report.moves, len(warnings)) == ("nothing-found", (), 1)
    assert f"optional {option}: " in warnings[0] and "widget" in warnings[0]


def test_an_option_does_not_hold_back_the_default_target(world, index):
    index("plugin", "1.0", requires=["widget<2"])
    write(world.root / "app", MAIN | SERVE)
    report = Tracker().check("app")
    assert (report.verdict, report.upgrades[0].to) == ("nothing-found", "2.0.0")
    assert report.warnings == (
        "The upgrade blocks the optional file requirements/serve.txt: "
        "plugin 1.0.0 requires widget<2 (requirements/serve.txt:1).",
    )


@pytest.mark.parametrize(("raised", "blocked"), [("requirements.txt", False), ("reqs-serve.txt", True)])
def test_a_pull_request_about_one_option_has_to_install_there(world, index, raised, blocked):
    index("plugin", "1.0", requires=["widget<2"])
    files = MAIN | {"reqs-serve.txt": "widget==1.0.0\nplugin==1.0"}
    commit(world.root / "app", files)
    write(world.root / "app", {raised: files[raised].replace("1.0.0", "2.0.0")})
    assert bool(Tracker().check("app", base="HEAD").blockers) == blocked


def test_malware_that_a_pull_request_adds_to_a_tracked_package(world, services, index):
    services.advisories["widget"] = [record("MAL-2026-1", START)]
    commit(world.root / "app", {"requirements.txt": "hub==3.0"})
    assert check(world, "widget==2.0.0\nhub==3.0", to=[], base="HEAD").verdict == "blocked"


PRIVATE_WHEEL = {"wheels/ours-1.0-py3-none-any.whl": ""}


@pytest.mark.parametrize("to", [["ours==2.0"], []], ids=["target", "newest"])
@pytest.mark.parametrize(
    ("files", "options", "reason"),
    [
        ({"uv.toml": "no-index = true"}, "", "no-index"),
        ({"pyproject.toml": "[tool.uv.pip]\nno-index = true"}, "", "no-index"),
        ({}, "--no-index", "no-index"),
        ({"uv.toml": 'find-links = ["wheels"]', **PRIVATE_WHEEL}, "", "find-links"),
        (PRIVATE_WHEEL, "-f ./wheels", "find-links"),
        ({"pyproject.toml": '[tool.uv.sources]\nours = {path = "../ours"}'}, "", "tool.uv.sources"),
    ],
)
def test_a_namesake_of_a_private_package_is_not_read(world, services, index, files, options, reason, to):
    index("ours", "1.0", "def fit(): ...")
    index("ours", "2.0", "")
    services.advisories["ours"] = [record("MAL-2026-1", START, package="ours")]
    write(world.root / "app", {"a.py": "import ours\nours.fit()", **files})
    report = check(world, f"{options}\nours==1.0", to=to)
    assert (report.verdict, services.paths("ours")) == ("incomplete", [])
    assert [gap.package for gap in report.unchecked if reason in gap.message and gap.package] == ["ours"]


def test_other_packages_are_checked_beside_a_private_one(world, services, index):
    index("ours", "1.0", requires=["widget<2"])
    write(world.root / "app", PRIVATE_WHEEL)
    report = check(world, "--find-links wheels\nwidget==1.0.0\nours==1.0\nhub==1.0")
    assert (list(moves(report)), services.paths("ours")) == (["hub"], [])
    assert gaps(report) == [
        ("whether it installs with ours, which the project gets without the index", False)
    ]


def test_a_locked_version_that_is_spelled_shorter_does_not_move(world, index):
    index("colours", "1.1")
    index("widget", "3.0.0", "def fit(): ...", ["colours"])
    lock = '[[package]]\nname = "widget"\nversion = "1.0.0"\n[[package]]\nname = "colours"\nversion = "1.1"'
    world.write("app/uv.lock", lock)
    assert moves(check(world, "", to=["widget==3.0.0"])) == {}


def test_a_package_that_is_only_named_like_an_imported_one_just_follows(world, index):
    index("widget", "3.0.0", "def fit(): ...", ["widget-runtime>=2"])
    for version in ("1.0", "2.0"):
        index("widget-runtime", version)
    entry = '[[package]]\nname = "{}"\nversion = "1.0"\n'
    world.write("app/uv.lock", entry.format("widget") + entry.format("widget-runtime"))
    report = check(world, "", to=["widget==3.0.0"])
    assert (list(moves(report)), [gap for gap in report.unchecked if gap.kind == "pin"]) == (
        ["widget-runtime"],
        [],
    )


def test_a_dependency_that_chooses_its_import_by_the_version_has_no_finding(world, index):
    index("widget", "3.0.0", "def train(): ...")
    choosing = "import widget\nif is_old(widget.__version__):\n from widget import fit\n"
    index("plugin", "1.0", choosing, ["widget"])
    world.write("app/a.py", "import plugin, widget")
    assert check(world, "widget==1.0.0\nplugin==1.0", to=["widget==3.0.0"]).findings == ()
