"""`check --base`: the upgrades that a pull request makes."""

import pytest
from repositories import commit, git, snapshot, write

from tracker import Tracker
from tracker.usage import pins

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


def found(app):
    report = Tracker().check(app, base="HEAD")
    return sorted(finding.path for finding in report.findings)


@pytest.mark.parametrize(
    "files",
    [
        {"tox.ini": "[testenv]\ndeps =\n    py311: gadget==VERSION\n    pytest"},
        {"deps.txt": "gadget == VERSION"},
        {"ci/install.sh": "V=VERSION\npip install gadget==${V}"},
        {".github/workflows/a.yml": "steps:\n- run: pip install 'gadget[all]==VERSION'"},
        {"ci.yml": "matrix:\n  pin: ['VERSION']\nrun: pip install gadget==${{ matrix.pin }}"},
        {"noxfile.py": "session.install('gadget==VERSION')"},
        {"setup.py": 'V2 = "VERSION"\nsetup(install_requires=[f"gadget=={V2}"])'},
        {"setup.py": 'PINS = {"gadget": "VERSION"}\nsetup(install_requires=["gadget==" + PINS["gadget"]])'},
        {"setup.py": 'setup(install_requires=[f"gadget=={pins.GADGET}"])', "pins.py": 'GADGET = "VERSION"'},
        {"Pipfile.lock": '{"_meta": {}, "default": {}, "gpu": {"gadget": {"version": "==VERSION"}}}'},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_bump_in_an_unusual_place(app, files):
    commit(app, {"train.py": CODE} | {name: text.replace("VERSION", "1.0") for name, text in files.items()})
    assert Tracker().check(app, base="HEAD").verdict == "nothing-found"
    write(app, {name: text.replace("VERSION", "2.0") for name, text in files.items()})
    report = Tracker().check(app, base="HEAD")
    assert (spans(report), report.verdict) == ([("gadget", "1.0.0", "2.0.0")], "breaks")


def test_a_tool_or_a_comparison_in_a_script_is_no_upgrade(app):
    script = "pip install idle=={0}\nawk 'loss>={0}' log"
    commit(app, {"train.py": CODE, "a.sh": script.format("1.0")})
    write(app, {"a.sh": script.format("2.0")})
    report = Tracker().check(app, base="HEAD")
    assert (spans(report), report.verdict) == ([], "nothing-found")


def test_a_marker_is_not_taken_for_a_package(app, services):
    commit(app, {"train.py": CODE, "requirements.txt": 'gadget==1.0; python_version>="3.9"'})
    write(app, {"requirements.txt": 'gadget==1.1; python_version>="3.9"'})
    assert Tracker().check(app, base="HEAD").verdict == "nothing-found"
    assert services.paths("python-version") == []


def test_a_version_that_cannot_be_worked_out_is_named(app):
    setup = 'setup(install_requires=[f"gadget=={pick()}"])\ndef pick(): return "%s"'
    commit(app, {"train.py": CODE, "setup.py": setup % "1.0"})
    write(app, {"setup.py": setup % "2.0"})
    report = Tracker().check(app, base="HEAD")
    assert (report.verdict, report.unchecked[0].path) == ("incomplete", "setup.py")


ENTRY = '[[package]]\nname = "gadget"\nversion = "1.0"\n'


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        ("uv.lock", ENTRY + 'source = { git = "https://git.example/g?branch=main#COMMIT" }'),
        ("poetry.lock", ENTRY + '[package.source]\ntype = "git"\nresolved_reference = "COMMIT"'),
        ("pdm.lock", ENTRY + 'git = "https://git.example/g"\nrevision = "COMMIT"'),
        ("pylock.toml", '[[packages]]\nname = "gadget"\nvcs = { type = "git", commit-id = "COMMIT" }'),
        ("Pipfile.lock", '{"default": {"gadget": {"git": "https://git.example/g", "ref": "COMMIT"}}}'),
    ],
)
def test_a_commit_that_changes_in_a_lock(app, name, lock):
    commit(app, {"train.py": CODE, name: lock.replace("COMMIT", "a1")})
    assert Tracker().check(app, base="HEAD").verdict == "nothing-found"
    write(app, {name: lock.replace("COMMIT", "b2")})
    report = Tracker().check(app, base="HEAD")
    assert (report.verdict, report.unchecked[0].path) == ("incomplete", name)


@pytest.mark.parametrize(("written", "start"), [("2026-03-15", "1.0.0"), ("2026-06-01", "1.1.0")])
def test_a_bare_name_that_becomes_a_pin(app, services, written, start):
    for month, upload in enumerate(services.index["gadget"], 3):
        upload["upload-time"] = f"2026-0{month}-01T00:00:00Z"
    commit(app, {"train.py": CODE, "requirements.txt": "gadget"})
    git(app, "commit", "--amend", "--no-edit", variables={"GIT_COMMITTER_DATE": f"{written}T12:00:00Z"})
    write(app, {"requirements.txt": "gadget==2.0"})
    report = Tracker().check(app, base="HEAD")
    assert (spans(report), report.verdict) == ([("gadget", start, "2.0.0")], "breaks")


HEADER = "# /// script\n# dependencies = ['gadget=={}']\n# ///\n" + CODE


@pytest.mark.parametrize(
    ("after", "broken"),
    [
        ({"new/x.py": CODE, "new/requirements.txt": "gadget==2.0"}, ["new/x.py"]),
        ({"new/x.py": CODE, "new/requirements.txt": "gadget==1.0"}, []),
        ({"deep/new/x.py": CODE}, ["deep/new/x.py"]),
        ({"new/y.py": CODE, "new/pyproject.toml": PROJECT.format("==2.0")}, ["new/y.py"]),
        ({"job.py": None, "task.py": HEADER.format("2.0")}, ["task.py"]),
    ],
    ids=["bumped", "only renamed", "left to the root", "files renamed too", "script"],
)
def test_a_rename_under_a_root_pin(app, after, broken):
    old = {"old/x.py": CODE, "old/requirements.txt": "gadget==1.0"}
    commit(app, {"a.py": "", "requirements.txt": "gadget==2.0", "job.py": HEADER.format("1.0"), **old})
    git(app, "rm", "-r", "old")
    write(app, after)
    assert found(app) == broken


@pytest.fixture
def with_submodule(world, app):
    commit(world.root / "lib", {"x.py": CODE, "requirements.txt": "gadget==1.0"})
    commit(app, {"a.py": ""})
    git(app, "-c", "protocol.file.allow=always", "submodule", "add", (world.root / "lib").as_uri(), "lib")
    commit(app, {})
    commit(app / "lib", {"requirements.txt": "gadget==2.0"})
    git(app, "add", "lib")
    return app


@pytest.mark.parametrize("name", ["lib", "renamed"])
def test_a_bump_in_a_submodule(with_submodule, name):
    if name != "lib":
        git(with_submodule, "mv", "lib", name)
    assert found(with_submodule) == [f"{name}/x.py"]


@pytest.mark.parametrize(("shallow", "said"), [(False, "is empty"), (True, "lacks the commit")])
def test_a_changed_submodule_that_cannot_be_compared(world, with_submodule, shallow, said):
    commit(with_submodule, {})
    git(world.root, "clone", with_submodule, "clone")
    if shallow:
        git(world.root / "clone", "clone", "--depth=1", (with_submodule / "lib").as_uri(), "lib")
    assert said in world.cli("check", "clone", "--base", "HEAD~1", "--gate", status=3).stdout


@pytest.mark.parametrize(
    ("importer", "folder"),
    [
        ("from common import util", "common"),
        ("import common.util", "libs/common/src/common"),
        ("from ..common.util import x", "common"),
        ("import sys\nsys.path.append('../common')\nimport util", "common"),
    ],
)
def test_shared_code_is_checked_for_the_folder_that_imports_it(app, importer, folder):
    shared = {"__init__.py": "", "util.py": "from . import deep", "deep.py": CODE, "unused.py": CODE}
    if "sys.path" in importer:
        shared = {"util.py": "import deep", "deep.py": CODE, "unused.py": CODE}
    files = {f"{folder}/{name}": text for name, text in shared.items()}
    pinned = dict.fromkeys(("requirements.txt", "a/requirements.txt"), "gadget==1.0")
    commit(app, {"a/main.py": importer, "b/main.py": CODE, **files, **pinned})
    write(app, {"a/requirements.txt": "gadget==2.0"})
    assert found(app) == [f"{folder}/deep.py"]


def test_shared_code_is_not_edited_while_it_also_runs_under_the_old_pin(world, app, services):
    services.wheel("mover", "1.0", {"mover/__init__.py": "", "mover/old.py": "def solve(a, b): return a + b"})
    services.wheel("mover", "2.0", {"mover/__init__.py": "", "mover/new.py": "def solve(a, b): return a + b"})
    code = "from mover.old import solve\n"
    pinned = dict.fromkeys(("requirements.txt", "a/requirements.txt"), "mover==1.0")
    commit(app, {"a/main.py": code + "import common\n", "common.py": code, **pinned})
    write(app, {"a/requirements.txt": "mover==2.0"})
    report = world.json("check", app, "--base", "HEAD", "--fix")
    assert [edit["path"] for edit in report["edits"]] == ["a/main.py"]
    assert [finding["path"] for finding in report["findings"]] == ["common.py"]


NEW_READER = """
from tracker.usage.pins.reader import PinReader
from tracker.usage.pins.syntax import requirement

def read(file):
    for number, line in enumerate(file.text.splitlines(), 1):
        verb, _, rest = line.partition(" ")
        if verb == "need":
            yield from requirement(rest, file.path, number)
        elif verb == "use" and (included := file.include(rest, number)):
            yield from read(included)

READER = PinReader(r"/needfile$", read)
"""


def test_a_new_reader_is_one_file(world, app, monkeypatch, request):
    world.write("readers/needfile.py", NEW_READER)
    monkeypatch.setattr(pins, "__path__", [*pins.__path__, str(world.root / "readers")])
    pins.readers.cache_clear()
    request.addfinalizer(pins.readers.cache_clear)
    commit(app, {"train.py": CODE, "Needfile": "use old/part", "old/part": "need gadget==1.0"})
    assert Tracker().check(app).verdict == "breaks"
    write(app, {"Needfile": "use new/part", "old/part": None, "new/part": "need gadget==2.0"})
    assert spans(Tracker().check(app, base="HEAD")) == [("gadget", "1.0.0", "2.0.0")]


def test_a_folder_that_includes_other_pins_is_the_one_upgraded(app):
    shared = {"requirements.txt": "gadget==2.0", "pins/old.txt": "gadget==1.0", "a.py": CODE}
    commit(app, {"b/x.py": CODE, "b/requirements.txt": "-r ../pins/old.txt", **shared})
    write(app, {"b/requirements.txt": "-r ../requirements.txt"})
    assert found(app) == ["b/x.py"]


def test_what_is_dragged_along_drags_others(app, services):
    for version, bound in (("1.0", "<2"), ("2.0", ">=2")):
        services.wheel("plugin", version, requires=[f"middle{bound}"])
        services.wheel("middle", version, requires=[f"gadget{bound}"])
    commit(app, {"train.py": "import middle\n" + CODE, "requirements.txt": "plugin==1.0"})
    write(app, {"requirements.txt": "plugin==2.0"})
    assert spans(Tracker().check(app, base="HEAD"))[-1] == ("gadget", "1.1.0", "2.0.0")


def test_each_file_drags_along_its_own_version(app, services):
    for version in ("1.0", "1.1", "2.0"):
        services.wheel("plugin", version, requires=[f"gadget=={version}"])
    commit(app, {"train.py": CODE, "requirements-a.txt": "plugin==1.0", "requirements-b.txt": "plugin==1.0"})
    write(app, {"requirements-a.txt": "plugin==1.1", "requirements-b.txt": "plugin==2.0"})
    report = Tracker().check(app, base="HEAD")
    assert (spans(report)[2:], report.verdict) == (
        [("gadget", "1.0.0", "1.1.0"), ("gadget", "1.0.0", "2.0.0")],
        "breaks",
    )


def conda_files(packages):
    """The same packages in each form that conda's tools write."""
    urls = [f"https://channel.example/linux-64/{'-'.join(package)}.conda" for package in packages]
    return {
        "conda-linux-64.lock": "\n".join(["@EXPLICIT", *urls]),
        "pixi.lock": "packages:\n" + "".join(f"- conda: {url}\n" for url in urls),
        "conda-lock.yml": "package:\n" + "".join(f"- url: {url}\n" for url in urls),
        "environment.yml": f"dependencies: [{', '.join(map('='.join, packages))}]",
        "envs/plain.yml": f"dependencies: [{', '.join('=='.join(package[:2]) for package in packages)}]",
    }


@pytest.mark.parametrize("name", conda_files([]))
def test_condas_own_packages_are_not_their_namesakes_on_the_index(app, services, name):
    def files(version):
        natives = [(native, version, "h4ab18f5_0") for native in ("zstd", "readline", "tzdata")]
        return {name: conda_files([*natives, ("python-gadget", version, "pyhd8ed1ab_0")])[name]}

    for version, code in (("1.0", "def old_solve(): ..."), ("2.0", "")):
        services.wheel("python-gadget", version, {"gizmo.py": code})
        for namesake in ("zstd", "readline", "tzdata"):
            services.wheel(namesake, version, code, requires=["python-gadget<2"] * ("lock" in name))
    commit(app, {"a.py": "import readline, gizmo\ngizmo.old_solve()", **files("1.0")})
    write(app, files("2.0"))
    report = Tracker().check(app, base="HEAD")
    assert spans(report) == [("python-gadget", "1.0.0", "2.0.0")]
    assert (report.verdict, report.incomplete) == ("breaks", False)
