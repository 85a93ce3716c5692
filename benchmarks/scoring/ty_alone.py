"""What the type checker alone says of an upgrade, for comparison.

Any new diagnostic at the statement counts.
"""

import json
import subprocess
import tempfile
import zipfile
from pathlib import Path

from ty import find_ty_bin


def command(code: Path | str, sources: Path | str, scratch: Path | str) -> list[str]:
    """With an empty environment, so that it sees `sources` and nothing else."""
    Path(scratch, "empty/lib/python3.11/site-packages").mkdir(parents=True, exist_ok=True)
    paths = ["--project", code, "--python", Path(scratch, "empty"), "--extra-search-path", sources, code]
    return [find_ty_bin(), "check", "--exit-zero", *map(str, paths)]


def diagnostics(code: Path, wheel: Path) -> set[tuple[str, int, str]]:
    """The file, line and rule of each."""
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as opened:
        sources = Path(scratch, "sources")
        sources.mkdir()
        opened.extractall(sources, [name for name in opened.namelist() if name.endswith((".py", ".pyi"))])
        run = [*command(code, sources, scratch), "--output-format", "gitlab"]
        found = json.loads(subprocess.run(run, cwd=code, capture_output=True, check=True).stdout or "[]")
    places = ((item["location"], item["check_name"]) for item in found)
    return {(place["path"], place["positions"]["begin"]["line"], rule) for place, rule in places}
