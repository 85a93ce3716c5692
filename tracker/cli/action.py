"""`tracker action`: all that the GitHub action does once the tracker is installed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tracker.cli.check import append_to, check
from tracker.cli.common import app
from tracker.errors import InputError
from tracker.util.text import read_text

if TYPE_CHECKING:
    from tracker.usage.project.checkout import WorkflowRun

# A repository has 10 GB for all of its caches.
_CACHE_MB = "1024"


@app.command(hidden=True)
def action() -> None:
    """Check the upgrades in a GitHub workflow. The action runs this, with its inputs as INPUT_* variables."""
    from tracker.usage.project import checkout

    run = _run()
    if _input("RUN") and os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise InputError(
            "run: on pull_request_target, a fork's code would run with your secrets. Use `on: pull_request`."
        )
    paths = [line.strip() for line in _input("PATHS").splitlines() if line.strip()] or ["."]
    flags = ["--format", "github", "--fail-on", _input("FAIL_ON") or "breaks"]
    if base := checkout.base(Path(paths[0]), _input("BASE"), run):
        flags += ["--base", base]
    else:
        typer.echo("::notice::This run has no base, so the pins are checked against newer releases.")
    if not _switch("FAIL_ON_INCOMPLETE"):
        flags.append("--gate")
    if _input("RUN"):
        flags.append(f"--run={_input('RUN')}")
    pull_request = run.event.pull_request
    if _switch("COMMENT") and pull_request and pull_request.number:
        flags += ["--comment", str(pull_request.number)]
    _set_token()
    command = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    command.command()(check)
    with _restored_data(run, paths):
        command([*flags, *_input("ARGUMENTS").split(), "--", *paths], prog_name="tracker check")


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name}", "").strip()


def _switch(name: str) -> bool:
    value = _input(name).lower()
    if value not in ("true", "false", ""):
        raise InputError(f"{name.lower().replace('_', '-')}: '{value}' is neither true nor false.")
    return value == "true"


def _run() -> "WorkflowRun":
    from pydantic import ValidationError

    from tracker.usage.project.checkout import Event, WorkflowRun

    event = Event()
    if path := os.environ.get("GITHUB_EVENT_PATH"):
        try:
            event = Event.model_validate_json(read_text(Path(path)))
        except ValidationError as error:
            raise InputError(f"{path}: not a workflow's event ({error.errors()[0]['msg']})") from error
    trigger, sha, ref = (os.environ.get(f"GITHUB_{name}", "") for name in ("EVENT_NAME", "SHA", "REF"))
    return WorkflowRun(trigger, sha, ref, event)


def _set_token() -> None:
    # The token of a company's own server is not for github.com, where the notes are.
    if os.environ.get("GITHUB_SERVER_URL") == "https://github.com":
        os.environ["GITHUB_TOKEN"] = os.environ.get("TRACKER_COMMENT_TOKEN", "")


@contextmanager
def _restored_data(run: "WorkflowRun", paths: list[str]) -> Iterator[None]:
    """Uses the folder that the action restores, and tells its last step whether to save that."""
    from tracker.store import database

    temporary = os.environ.get("RUNNER_TEMP")
    if not temporary or os.environ.get("TRACKER_DATA_DIR"):
        yield
        return
    data = Path(temporary, "tracker-data")
    os.environ["TRACKER_DATA_DIR"] = str(data)
    os.environ.setdefault("TRACKER_CACHE_MB", _CACHE_MB)
    # It holds nothing that cannot be fetched again.
    if not database.is_sound(data / "tracker.db"):
        for file in data.glob("tracker.db*"):
            file.unlink()
    before = _last_used(data)
    try:
        yield
    finally:
        if _last_used(data) != before and _may_be_saved(run, paths):
            append_to("GITHUB_OUTPUT", "save-cache=true")


def _last_used(data: Path) -> int:
    return max((entry.stat().st_mtime_ns for entry in data.glob("cache/sources/*")), default=0)


def _may_be_saved(run: "WorkflowRun", paths: list[str]) -> bool:
    """Any fork can read what a branch of a public repository saves, which must hold no private package."""
    from tracker.config import indexes

    if run.event.repository.private or run.trigger == "pull_request":
        return True
    ours = os.environ.get("TRACKER_INDEX_URL")
    return all(index.is_public for path in paths for index in indexes.find(ours, Path(path).absolute()))
