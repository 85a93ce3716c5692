"""The check where teams work: the action, the hook, and code scanning."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from types import SimpleNamespace
from unittest import mock

import forked
import pytest
import yaml
from conftest import ROOT, TORCH
from osv_records import START, record
from repositories import commit, git, write

from tracker import Tracker
from tracker.check.formats import github, markdown

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
(HOOK,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
BUMP = {"svc/requirements.txt": "gadget==2.0"}
CODE = "import gadget\ngadget.old_solve()\n"
SCRIPTS = sysconfig.get_path("scripts")
needs_bash = pytest.mark.skipif(os.name == "nt", reason="needs bash")


@pytest.fixture
def app(world, services):
    for version, code in (("1.0", "def old_solve(): ..."), ("1.1", "def old_solve(): ..."), ("2.0", "")):
        services.wheel("gadget", version, code)
    commit(world.root / "app", {"svc/train.py": CODE, "svc/requirements.txt": "gadget==1.0"})
    return world.root / "app"


@pytest.fixture
def comments(services):
    held = [{"id": 1, "body": "Looks good"}]

    def answer(handler):
        if handler.command == "POST":
            held.append({"id": len(held) + 1, **handler.asked})
        elif handler.command == "PATCH":
            held[int(handler.path.rpartition("/")[2]) - 1] |= handler.asked
        handler.reply(200, held if handler.command == "GET" else {})

    services.faults["/repos/acme/app/issues/(7/)?comments"] = answer
    return held


@pytest.fixture
def workflow(world, services, app, comments, tmp_path_factory):
    """Runs the action's check in a checkout of one commit, as a runner makes it."""

    def run(
        trigger,
        event,
        ref="refs/heads/main",
        prepare=lambda checkout: None,
        variables=(),
        in_bash=False,
        **inputs,
    ):
        temp = tmp_path_factory.mktemp("runner")
        checkout = temp / "checkout"
        git(temp, "init", "checkout")
        git(checkout, "remote", "add", "origin", app.as_uri())
        git(checkout, "fetch", "--depth=1", "origin", git(app, "rev-parse", ref))
        git(checkout, "checkout", "--detach", "FETCH_HEAD")
        sha = git(checkout, "rev-parse", "HEAD")
        prepare(checkout)
        payload = json.dumps({"repository": {"default_branch": "main"}, **event})
        write(temp, {"EVENT_PATH": payload, "STEP_SUMMARY": "", "OUTPUT": ""})
        (temp / "tracker").mkdir()
        (temp / "tracker" / "bin").symlink_to(SCRIPTS)
        given = {name: stated["default"] for name, stated in ACTION["inputs"].items()}
        given |= {"token": "secret", **inputs}
        (step,) = [step for step in ACTION["runs"]["steps"] if step.get("id") == "check"]
        environment = {
            name: re.sub(r"\$\{\{ inputs\.(.*?) \}\}", lambda found: given[found[1]], value)
            for name, value in step["env"].items()
        }
        environment |= {
            "RUNNER_TEMP": str(temp),
            "GITHUB_REPOSITORY": "acme/app",
            "GITHUB_API_URL": services.url,
            "GITHUB_SERVER_URL": services.url,
            "GITHUB_EVENT_NAME": trigger,
            "GITHUB_REF": ref,
            "GITHUB_SHA": sha,
        }
        environment |= {
            f"GITHUB_{name}": str(temp / name) for name in ("STEP_SUMMARY", "OUTPUT", "EVENT_PATH")
        }
        with mock.patch.dict(os.environ, environment | dict(variables)), contextlib.chdir(checkout):
            if in_bash or not forked.AVAILABLE:
                command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
                done = subprocess.run(command, capture_output=True, encoding="utf-8")
            else:
                done = forked.tracker(*shlex.split(step["run"])[1:])
        assert "Traceback" not in done.stderr, done.stderr
        summary, output = ((temp / name).read_text("utf-8") for name in ("STEP_SUMMARY", "OUTPUT"))
        return SimpleNamespace(
            status=done.returncode, log=done.stdout + done.stderr, summary=summary, output=output, temp=temp
        )

    return run


@pytest.fixture
def pull_request(app, workflow):
    """Its event names the base as it was before main moved on by `meanwhile`."""

    def run(files, meanwhile=None, ref="merge", trigger="pull_request", **more):
        base = git(app, "rev-parse", "main")
        git(app, "switch", "--force-create", "topic", "main")
        head = commit(app, files)
        git(app, "switch", "main")
        commit(app, meanwhile or {})
        git(app, "switch", "--force-create", "merge", "main")
        git(app, "merge", "--no-ff", "--no-edit", "topic")
        event = {"pull_request": {"number": 7, "base": {"sha": base}, "head": {"sha": head}}}
        return workflow(trigger, event, ref, **more)

    return run


@needs_bash
def test_a_breaking_bump_fails_and_its_one_comment_follows_the_branch(pull_request, comments):
    breaking = pull_request({"svc/requirements.txt": "gadget==2.0"}, paths="svc\n", in_bash=True)
    assert (breaking.status, "verdict=breaks" in breaking.output) == (1, True)
    assert "::error file=svc/train.py,line=2," in breaking.log
    assert "BREAKS: gadget 1.0.0 → 2.0.0" in breaking.summary
    assert breaking.summary.strip() in comments[1]["body"]

    harmless = pull_request({"svc/requirements.txt": "gadget==1.1"}, paths="svc\n")
    assert (harmless.status, "::error" in harmless.log) == (0, False)
    assert (len(comments), "NOTHING-FOUND: gadget 1.0.0 → 1.1.0" in comments[1]["body"]) == (2, True)


@needs_bash
def test_an_unrelated_change_passes_without_a_comment(pull_request, comments):
    unrelated = pull_request({"README.md": "Hello"})
    assert (unrelated.status, "No package is upgraded" in unrelated.summary, len(comments)) == (0, True, 1)


@needs_bash
def test_it_says_why_there_is_no_comment(pull_request, services):
    services.faults = {"/issues/": lambda handler: handler.reply(403, {"message": "Resource not accessible"})}
    done = pull_request({"svc/requirements.txt": "gadget==1.1"})
    assert done.status == 0
    assert re.search("::warning::The comment was not written.*pull-requests: write", done.log)


@needs_bash
@pytest.mark.parametrize(
    ("inputs", "status"),
    [
        ({}, 3),
        ({"fail-on-incomplete": "false"}, 3),
        ({"arguments": "--allow-incomplete"}, 0),
        ({"fail-on": "never"}, 0),
    ],
)
def test_the_action_fails_with_the_index_down(pull_request, services, inputs, status):
    services.faults["/simple/"] = lambda handler: handler.reply(403)
    done = pull_request(BUMP, **inputs)
    assert (done.status, "incomplete=true" in done.output) == (status, True)
    assert ("::error::The check fails" in done.log) == bool(status)


@needs_bash
@pytest.mark.parametrize(("strict", "status"), [("false", 0), ("true", 3)])
def test_missing_notes_alone_are_a_warning(world, pull_request, strict, status):
    world.configure("tracker: 1\npackages:\n  gadget: {github: acme/gadget}\n")
    variables = {"TRACKER_SOURCES": str(world.root / "sources.yaml")}
    files = {"svc/requirements.txt": "gadget==1.1"}
    done = pull_request(files, variables=variables, **{"fail-on-incomplete": strict})
    assert done.status == status, done.log
    assert "::warning title=The check is incomplete::Not checked: the release notes of gadget" in done.log


@pytest.mark.parametrize(
    ("down", "before", "after"),
    [
        ("/simple/", "gadget==1.0", "gadget==2.0"),
        ("/files/", "gadget==1.0", "gadget==2.0"),
        ("/simple/", "gadget>=1.0,<2", "gadget>=1.0,<3"),
        ("/simple/", "gadget", "gadget==2.0"),
        ("/nothing/", "imported-otherwise==1.0", "imported-otherwise==2.0"),
    ],
)
def test_the_hook_fails_where_code_was_not_compared(world, services, app, down, before, after):
    commit(app, {"svc/requirements.txt": before})
    write(app, {"svc/requirements.txt": after})
    services.faults[down] = lambda handler: handler.reply(403)
    world.cli(*HOOK["entry"].split()[1:], *HOOK["args"], app, status=3)


@pytest.mark.slow
def test_stored_differences_pass_the_gate_only_offline(world, app):
    world.configure(TORCH)
    commit(app, {"svc/requirements.txt": "torch==2.14.0"})
    write(app, {"svc/requirements.txt": "torch==2.14.1"})
    assert "the wheels of torch" in world.cli("check", app, "--base", "HEAD", "--gate", status=3).stderr
    world.cli("check", app, "--base", "HEAD", "--gate", "--offline", status=0)


@needs_bash
@pytest.mark.parametrize("ref", ["merge", "topic"])
def test_an_upgrade_on_main_is_not_blamed_on_the_pull_request(pull_request, ref):
    done = pull_request({"README.md": "Hello"}, meanwhile=BUMP, ref=ref)
    assert (done.status, "No package is upgraded" in done.summary) == (0, True), done.log


@needs_bash
@pytest.mark.slow
def test_the_action_runs_the_code_under_the_pins_of_the_base_and_of_the_branch(services, app, pull_request):
    for version in ("1.0", "2.0"):
        services.wheel("gauge", version, f"def read(): return {version}")
    commit(
        app,
        {"svc/requirements.txt": "gauge==1.0", "svc/train.py": "import gauge\nx = gauge.read()\nprint(x)"},
    )
    done = pull_request({"svc/requirements.txt": "gauge==2.0"}, run="python svc/train.py")
    assert (done.status, "svc/train.py#L2) (high confidence): in the run" in done.summary) == (1, True), (
        done.log
    )


@needs_bash
@pytest.mark.parametrize("base", ["main", "main...", "origin/main...", "main~1", "HEAD^"])
def test_a_base_that_the_checkout_lacks_is_fetched(pull_request, base):
    done = pull_request(BUMP, base=base)
    assert done.status == 1, done.log


@needs_bash
@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"base": "mian"}, "couldn't find remote ref mian"),
        ({"trigger": "pull_request_target", "ref": "main"}, "Use `on: pull_request`"),
        ({"prepare": lambda checkout: shutil.rmtree(checkout / ".git")}, "install git"),
        ({"trigger": "pull_request_target", "run": "pytest"}, "would run with your secrets"),
        ({"run": "python absent.py"}, "absent.py: there is no such file"),
        ({"comment": "maybe"}, "neither true nor false"),
    ],
)
def test_a_run_that_cannot_see_the_upgrade_says_what_is_missing(pull_request, more, said):
    done = pull_request(BUMP, **more)
    assert (done.status, said in done.log) == (2, True), done.log


@needs_bash
@pytest.mark.parametrize("kind", ["push", "first push", "merge_group", "workflow_dispatch", "schedule"])
def test_other_events(app, workflow, kind):
    base = git(app, "rev-parse", "HEAD")
    git(app, "switch", "--create", "topic")
    commit(app, BUMP)
    commit(app, {"README.md": "Hello"})
    events = {
        "push": {"before": base},
        "first push": {"before": "0" * 40},
        "merge_group": {"merge_group": {"base_sha": base}},
    }
    ref = "refs/heads/main" if kind == "schedule" else "refs/heads/topic"
    done = workflow(kind.split()[-1], events.get(kind, {}), ref)
    assert (done.status, "BREAKS: gadget 1.0.0 → 2.0.0" in done.summary) == (1, True), done.log


@pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can give files away")
def test_in_a_container_the_checkout_has_another_owner(pull_request):
    def give_away(checkout):
        for path in (checkout, *checkout.rglob("*")):
            os.chown(path, 1001, 1001)

    done = pull_request(BUMP, prepare=give_away)
    assert done.status == 1, done.log


@needs_bash
def test_the_action_fetches_what_a_submodule_was(world, app, workflow):
    library, local = world.root / "lib", ("-c", "protocol.file.allow=always")
    commit(library, {"x.py": CODE, "requirements.txt": "gadget==1.0"})
    git(app, *local, "submodule", "add", library.as_uri(), "lib")
    commit(app, {})
    commit(library, {"requirements.txt": "gadget==2.0"})
    git(app / "lib", "pull")
    git(app, "switch", "--create", "topic")
    head = commit(app, {})

    def update(checkout):
        git(checkout, *local, "submodule", "update", "--init", "--depth=1")

    done = workflow("push", {"before": git(app, "rev-parse", "main")}, head, prepare=update)
    assert (done.status, "::error file=lib/x.py" in done.log) == (1, True), done.log


@pytest.mark.parametrize("damage", [b"", b"junk", b"SQLite format 3\0" + b"junk" * 2000])
def test_the_next_run_uses_the_saved_folder_even_if_that_is_damaged(
    services, pull_request, monkeypatch, damage
):
    monkeypatch.delenv("TRACKER_DATA_DIR")
    first = pull_request(BUMP)
    assert "save-cache=true" in first.output
    downloads = services.paths("/files/")

    def restore(checkout):
        restored = shutil.copytree(first.temp / "tracker-data", checkout.parent / "tracker-data")
        if damage:
            (restored / "tracker.db").write_bytes(damage)

    second = pull_request(BUMP, prepare=restore)
    assert (second.status, "BREAKS: gadget 1.0.0 → 2.0.0" in second.summary) == (1, True), second.log
    assert damage or services.paths("/files/") == downloads
    assert "save-cache" not in pull_request({"README.md": "Hello"}, prepare=restore).output


@pytest.mark.parametrize("private", [True, False])
def test_a_public_repository_shares_no_package_of_another_index(workflow, monkeypatch, private):
    monkeypatch.delenv("TRACKER_DATA_DIR")
    done = workflow("schedule", {"repository": {"default_branch": "main", "private": private}})
    assert (done.status, "save-cache=true" in done.output) == (1, private)


def test_a_long_summary_is_cut_to_what_github_takes(app):
    report = Tracker().check(app).model_copy(update={"warnings": ("é" * 500,) * 2000})
    summary = github.summary(markdown.render(report))
    assert 900_000 < len(summary.encode()) < 2**20
    assert summary.startswith("## BREAKS: gadget") and "The report is cut here" in summary


@needs_bash
def test_the_schedule_is_kept_on_by_the_workflows_file():
    steps = yaml.safe_load((ROOT / "deploy/publish.yml").read_text("utf-8"))["jobs"]["publish"]["steps"]
    variables = {"GITHUB_WORKFLOW_REF": "acme/feeds/.github/workflows/news.yml@refs/heads/main"}
    script = 'gh() { echo "$@"; }\n' + steps[-1]["run"]
    said = subprocess.check_output(["bash", "-c", script], env=os.environ | variables, text=True)
    assert said == "workflow enable news.yml\n"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint(world):
    """It reads only the inputs of an action, so the steps are also given to it as a workflow's."""
    recipes = {path.name: path.read_text("utf-8") for path in (ROOT / "deploy").glob("*.yml")}
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    recipes["steps.yml"] = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}})
    files = {
        f".github/workflows/{name}": text.replace("OWNER/ml-release-tracker@main", "./")
        for name, text in recipes.items()
    }
    commit(world.root / "a", {**files, "action.yml": yaml.safe_dump(ACTION)})
    done = subprocess.run(["actionlint"], cwd=world.root / "a", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.slow
def test_pre_commit_runs_the_hook(world, app):
    """With the tracker that is installed here, since making the hook's own environment needs an index."""
    commit(world.root / "hooks", {".pre-commit-hooks.yaml": yaml.safe_dump([HOOK | {"language": "system"}])})
    write(app, {"svc/requirements.txt": "gadget==2.0"})
    git(app, "add", "--all")
    variables = {
        "PATH": SCRIPTS + os.pathsep + os.environ["PATH"],
        "PRE_COMMIT_HOME": str(world.root / "home"),
    }
    done = subprocess.run(
        [sys.executable, "-m", "pre_commit", "try-repo", world.root / "hooks"],
        cwd=app,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, "svc/train.py:2" in done.stdout) == (1, True), done.stdout


def test_sarif_is_what_code_scanning_takes(world, services, app):
    services.advisories["gadget"] = [
        record("GHSA-1", START, package="gadget", database_specific={"severity": "CRITICAL"}),
        record("MAL-2026-1", package="gadget", versions=["2.0"]),
    ]
    write(app, {"svc/quiet.py": "import gadget\ngadget.old_solve()  # tracker: ignore never run"})
    done = world.cli(
        "check", app / "svc", "--from", "gadget==1.0", "--to", "gadget==2.0", "--format", "sarif", status=1
    )
    results = json.loads(done.stdout)["runs"][0]["results"]
    places = {r["ruleId"]: r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in results}
    assert sorted(places.values()) == ["svc/requirements.txt"] * 3 + ["svc/train.py"]
    assert (len(results), {result["level"] for result in results}) == (4, {"error"})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("form", ["sarif", "json", "markdown", "github", "text"])
def test_a_file_name_that_is_not_utf_8(world, app, form):
    write(app, {os.fsdecode(b"svc/caf\xe9.py"): CODE})
    shown = world.cli("check", app, "--format", form, status=1).stdout
    assert ("svc/caf%E9.py" if form == "sarif" else "svc/caf") in shown
