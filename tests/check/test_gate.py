"""The check where teams work: the action, the hook, and code scanning."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import pytest
import yaml
from conftest import ROOT
from osv_records import START, record
from repositories import commit, git, write

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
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
def pull_request(world, services, app, comments, tmp_path_factory):
    """Runs the action's own commands in a clone of one commit, as a runner makes it."""
    base = git(app, "rev-parse", "HEAD")

    def run(files, **inputs):
        commit(app, files)
        temp = tmp_path_factory.mktemp("runner")
        git(temp, "clone", "--depth=1", app.as_uri(), "checkout")
        (temp / "tracker").mkdir()
        (temp / "tracker" / "bin").symlink_to(SCRIPTS)
        given = {name: one["default"] for name, one in ACTION["inputs"].items()}
        given |= {"base": base, "token": "secret", **inputs}
        values = {f"inputs.{name}": value for name, value in given.items()}
        values["github.event.pull_request.number"] = "7"
        step = ACTION["runs"]["steps"][-1]
        variables = {
            k: re.sub(r"\$\{\{ (.*?) \}\}", lambda m: values[m[1]], v) for k, v in step["env"].items()
        }
        variables |= {
            "RUNNER_TEMP": str(temp),
            "GITHUB_REPOSITORY": "acme/app",
            "GITHUB_API_URL": services.url,
        }
        variables |= {"GITHUB_SERVER_URL": services.url}
        variables |= {f"GITHUB_{name}": str(temp / name) for name in ("STEP_SUMMARY", "OUTPUT")}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=temp / "checkout",
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode != 2, done.stderr
        summary, output = ((temp / name).read_text("utf-8") for name in ("STEP_SUMMARY", "OUTPUT"))
        return SimpleNamespace(
            status=done.returncode, log=done.stdout + done.stderr, summary=summary, output=output
        )

    return run


@needs_bash
def test_a_breaking_bump_fails_and_its_one_comment_follows_the_branch(pull_request, comments):
    breaking = pull_request({"svc/requirements.txt": "gadget==2.0"}, paths="svc\n")
    assert (breaking.status, "verdict=breaks" in breaking.output) == (1, True)
    assert "::error file=svc/train.py,line=2," in breaking.log
    assert "gadget 1.0.0 → 2.0.0: breaks" in breaking.summary
    assert breaking.summary.strip() in comments[1]["body"]

    harmless = pull_request({"svc/requirements.txt": "gadget==1.1"}, paths="svc\n")
    assert (harmless.status, "::error" in harmless.log) == (0, False)
    assert (len(comments), "1.1.0: nothing-found" in comments[1]["body"]) == (2, True)


@needs_bash
def test_an_unrelated_change_passes_without_a_comment(pull_request, comments):
    unrelated = pull_request({"README.md": "Hello"})
    assert (unrelated.status, "No package is upgraded" in unrelated.summary, len(comments)) == (0, True, 1)


@needs_bash
@pytest.mark.parametrize(("strict", "status"), [("false", 0), ("true", 3)])
def test_an_incomplete_check_is_visible_also_from_a_fork(pull_request, services, strict, status):
    services.faults = {"/issues/": lambda handler: handler.reply(403, {"message": "Resource not accessible"})}
    files = {"svc/requirements.txt": "gadget==1.1", "svc/b.py": "import gadget\ndef ("}
    done = pull_request(files, **{"fail-on-incomplete": strict})
    assert (done.status, "incomplete=true" in done.output) == (status, True)
    assert "::warning title=The check is incomplete::Not checked: svc/b.py" in done.log
    assert "The comment was not written" in done.log


def test_the_recipes_give_the_action_only_inputs_that_it_has():
    steps = yaml.safe_load((ROOT / "deploy/check.yml").read_text("utf-8"))["jobs"]["check"]["steps"]
    assert steps[-1]["with"].keys() <= ACTION["inputs"].keys()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint(world):
    """It reads only the inputs of an action, so the steps are also given to it as a workflow's."""
    recipes = {path.name: path.read_text("utf-8") for path in (ROOT / "deploy").glob("*.yml")}
    recipes["readme.yml"] = re.findall(r"(?s)```yml\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))[0]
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


def test_pre_commit_runs_the_hook(world, app):
    """With the tracker that is installed here, since making the hook's own environment needs an index."""
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    commit(world.root / "hooks", {".pre-commit-hooks.yaml": yaml.safe_dump([hook | {"language": "system"}])})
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
