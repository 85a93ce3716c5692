"""`check --base`: the upgrades that a pull request makes."""

import pytest
from repositories import commit, git, snapshot, write

from tracker import Tracker

CODE = "import gadget\ngadget.old_solve()\n"
LOCK = 'version = 1\n[[package]]\nname = "gadget"\nversion = "{}"\nsource = {{ registry = "x" }}\n'
PROJECT = '[project]\nname = "app"\nversion = "1"\ndependencies = ["gadget{}"]\n'


@pytest.fixture
def app(world, services):
    for version, code in (("1.0", "def old_solve(): ..."), ("1.1", "def old_solve(): ..."), ("2.0", "")):
        services.wheel("gadget", version, code)
        services.wheel("idle", version)
    return world.root / "app"


def spans(report):
    return [(upgrade.package, upgrade.from_, upgrade.to) for upgrade in report.upgrades]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"requirements.txt": "gadget==1.0"}, {"requirements.txt": "gadget==2.0"}),
        ({"requirements.txt": "-r pins/a.in", "pins/a.in": "gadget==1.0"}, {"pins/a.in": "gadget==2.0"}),
        (
            {"pyproject.toml": PROJECT.format(">=1"), "uv.lock": LOCK.format("1.0")},
            {"uv.lock": LOCK.format("2.0")},
        ),
        ({"pyproject.toml": PROJECT.format("<1.1")}, {"pyproject.toml": PROJECT.format("<3")}),
        ({"pyproject.toml": PROJECT.format(">=1.0")}, {"pyproject.toml": PROJECT.format(">=2.0")}),
        (
            {"requirements.txt": "gadget==1.0"},
            {"requirements.txt": None, "pyproject.toml": PROJECT.format("==2.0")},
        ),
        (
            {"Dockerfile": "FROM a\nRUN pip install gadget==1.0"},
            {"Dockerfile": "FROM a\nRUN pip install gadget==2.0"},
        ),
        (
            {"requirements.txt": "gadget==1.0\r\n".encode("utf-16")},
            {"requirements.txt": "\ufeffGadget == 2.0"},
        ),
        (
            {"requirements.txt": "-c c/a.txt", "c/a.txt": "gadget==1.0", "constraints.txt": "gadget==2.0"},
            {"requirements.txt": "-c constraints.txt"},
        ),
    ],
    ids=["pin", "include", "lock", "ceiling", "floor", "another file", "image", "encodings", "constraints"],
)
def test_a_bump_is_found_wherever_it_is_made(app, before, after):
    commit(app, {"train.py": CODE, **before})
    write(app, after)
    held = snapshot(app)
    report = Tracker().check(app, base="HEAD")
    assert (spans(report), report.verdict) == ([("gadget", "1.0.0", "2.0.0")], "breaks")
    assert snapshot(app) == held


def test_added_removed_and_downgraded_packages_do_not_stop_it(app, services):
    services.wheel("fresh", "1.0")
    commit(app, {"train.py": CODE, "requirements.txt": "gadget==1.0\nidle==2.0\ngone==1.0"})
    commit(app, {"requirements.txt": "gadget==1.1\nidle==1.0\nfresh==1.0"})
    report = Tracker().check(app, base="main~1")
    assert (spans(report), report.verdict) == ([("gadget", "1.0.0", "1.1.0")], "nothing-found")
    assert {"what is added: fresh", "what is removed: gone"} <= {gap.message for gap in report.unchecked}
    assert "idle goes back from 2.0.0 to 1.0.0" in report.warnings[0]


def test_with_no_upgrade_it_says_so_and_asks_no_service(world, app, services):
    commit(app, {"train.py": CODE, "requirements.txt": "gadget==1.0"})
    write(app, {"train.py": "def broken(", "requirements.txt": "# A remark\ngadget==1.0"})
    assert world.cli("check", app, "--base", "HEAD").stdout == "No package is upgraded since HEAD\n"
    assert services.seen == []


def test_a_changed_pin_that_cannot_be_read_is_not_taken_for_none(world, app):
    commit(app, {"train.py": CODE, "pyproject.toml": PROJECT.format("==1.0")})
    write(app, {"pyproject.toml": "<<<<<<< HEAD\n" + PROJECT.format("==2.0")})
    assert "pyproject.toml" in world.cli("check", app, "--base", "HEAD", status=3).stdout


def test_each_folder_has_its_own_bump(app):
    commit(
        app,
        {
            "a/x.py": CODE,
            "b/x.py": CODE,
            "a/requirements.txt": "gadget==1.0",
            "b/requirements.txt": "gadget==1.0",
        },
    )
    write(app, {"b/requirements.txt": "gadget==2.0"})
    assert [finding.path for finding in Tracker().check(app, base="HEAD").findings] == ["b/x.py"]
    assert Tracker().check(app / "a", base="HEAD").upgrades == ()


def test_what_to_do_without_the_base(world, app):
    first = commit(app, {"train.py": CODE, "requirements.txt": "gadget==1.0"})
    commit(app, {"requirements.txt": "gadget==2.0"})
    git(world.root, "clone", "--depth=1", app.as_uri(), "shallow")
    world.write("plain/requirements.txt", "gadget==2.0")
    for arguments, said in (
        (["shallow", "--base", first], "The clone is shallow. Fetch the base"),
        (["app", "--base", "mian"], "has no revision 'mian'"),
        (["app", "--base=--output=x"], "has no revision"),
        (["plain", "--base", "HEAD"], "is not in a git repository"),
        (["app", "--base", "HEAD", "--to", "gadget==2.0"], "Leave out --from, --to"),
    ):
        assert said in " ".join(world.cli("check", *arguments, status=2).stderr.split())


@pytest.mark.parametrize("base", [None, "HEAD"])
@pytest.mark.parametrize(
    ("paths", "found"),
    [(["src/a/x.py", "tools"], ["src/a/x.py", "tools/y.py"]), (["src/a/x.py"], ["x.py"])],
    ids=["two", "nested"],
)
def test_parts_of_a_project_have_the_pins_at_its_root(app, base, paths, found):
    commit(
        app,
        {
            "requirements.txt": "gadget==1.0",
            **dict.fromkeys(("src/a/x.py", "src/a/z.py", "tools/y.py"), CODE),
        },
    )
    write(app, {"requirements.txt": "gadget==2.0"} if base else {})
    assert [f.path for f in Tracker().check([app / path for path in paths], base=base).findings] == found


def test_a_folder_that_loses_its_own_pin_falls_to_the_one_above(app):
    commit(
        app,
        {"a.py": "", "requirements.txt": "gadget==2.0", "b/x.py": CODE, "b/requirements.txt": "gadget==1.0"},
    )
    write(app, {"b/requirements.txt": None})
    assert [finding.path for finding in Tracker().check(app, base="HEAD").findings] == ["b/x.py"]


def test_what_a_bump_drags_along_is_checked_too(app, services):
    for version, needs in (("1.0", "gadget<2"), ("2.0", "gadget>=2")):
        services.wheel("plugin", version, requires=[needs])
    commit(app, {"train.py": CODE, "requirements.txt": "plugin==1.0"})
    write(app, {"requirements.txt": "plugin==2.0"})
    report = Tracker().check(app, base="HEAD")
    assert (spans(report)[1:], report.verdict) == ([("gadget", "1.1.0", "2.0.0")], "breaks")


@pytest.mark.parametrize("constraint", ["gadget==1.0", "gadget<1.1"])
def test_a_bump_against_its_own_constraint(app, constraint):
    commit(
        app,
        {"a.py": CODE, "requirements.txt": "-c constraints.txt\ngadget==1.0", "constraints.txt": constraint},
    )
    write(app, {"requirements.txt": "-c constraints.txt\ngadget==1.1"})
    report = Tracker().check(app, base="HEAD")
    assert (spans(report), report.verdict) == ([("gadget", "1.0.0", "1.1.0")], "blocked")


def test_a_base_that_has_moved_on(app):
    commit(app, {"train.py": CODE, "requirements.txt": "gadget==1.0"})
    commit(app, {"requirements.txt": "gadget==1.1"})
    git(app, "switch", "--create", "branch", "main~1")
    commit(app, {"requirements.txt": "gadget==2.0"})
    assert "Give `--base main...`" in Tracker().check(app, base="main").warnings[0]
    assert spans(Tracker().check(app, base="main...")) == [("gadget", "1.0.0", "2.0.0")]
