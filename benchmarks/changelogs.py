"""Labelled bullets from the changelogs in `changelogs.tsv`, which are taken from source distributions.

Each has at least ten bullets under a breaking or deprecation heading. A hash of each project's family name
decides whether it is held out, except that relatives of the nine ML projects follow those. Precision is lower
here, because nine bullets in ten are fixes and features.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path

from label_changelog import bullets


def _fetch(project: dict[str, str], saved: Path) -> None:
    """uv unpacks a source distribution before it finds that an empty environment cannot build it."""
    wanted = f"{project['project']}=={project['version']}"
    with tempfile.TemporaryDirectory() as folder:
        cache, empty = Path(folder, "cache"), Path(folder, "empty")
        venv.create(empty, symlinks=sys.platform != "win32")
        options = ["--no-python-downloads", "--no-deps", "--no-binary=:all:", "--no-build-isolation"]
        command = [sys.executable, "-m", "uv", "pip", "install", *options, wanted]
        done = subprocess.run(
            [*command, f"--cache-dir={cache}", f"--python={empty}"], capture_output=True, text=True
        )
        found = next(cache.glob(f"sdists-*/**/{project['version']}/*/src/{project['path']}"), None)
        if found is None:
            raise SystemExit(f"uv gave no {project['path']} for {wanted}:\n{done.stderr}")
        shutil.copyfile(found, saved)


def rows(cache: Path, groups: list[str]) -> Iterator[dict[str, str]]:
    cache.mkdir(parents=True, exist_ok=True)
    with Path(__file__).with_suffix(".tsv").open() as file:
        projects = [one for one in csv.DictReader(file, delimiter="\t") if one["group"] in groups]
    for project in projects:
        saved = cache / f"{project['project']}-{project['version']}.txt"
        if not saved.exists():
            _fetch(project, saved)
        for label, text in bullets(saved.read_text("utf-8", "replace")):
            yield {"project": project["project"], "group": project["group"], "label": label, "text": text}
