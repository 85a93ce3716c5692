"""Opens the database in Datasette."""

import json
import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from tracker.errors import InputError
from tracker.store import schema
from tracker.util.children import child_environment

_FACETS = {
    "changes": ["package", "kind", "effect", "confidence"],
    "releases": ["package", "has_notes"],
    "advisories": ["package", "severity"],
    "repo_stats": ["package"],
    "deprecations": ["package", "status"],
}


def saved_queries() -> dict[str, str]:
    """From each title to its SQL."""
    text = (Path(__file__).parent.parent / "data" / "queries.sql").read_text("utf-8")
    return dict(re.findall(r"(?ms)^-- ([^\n]+)\n(.+?);$", text))


def run(database: Path, port: int) -> int:
    """Returns Datasette's exit status. It opens the file read-only."""
    if find_spec("datasette") is None:
        raise InputError("Datasette is not installed. Run: pip install datasette")
    tables: dict[str, object] = {view: {"facets": facets} for view, facets in _FACETS.items()}
    for table in re.findall(r"CREATE TABLE (\w+)", "".join(schema.MIGRATIONS)):
        tables[table] = {"hidden": True}
    queries = {
        re.sub(r"\W+", "-", title.lower()): {"title": title, "sql": sql}
        for title, sql in saved_queries().items()
    }
    metadata = {
        "title": "ML release tracker",
        "databases": {database.stem: {"tables": tables, "queries": queries}},
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "metadata.json"
        file.write_text(json.dumps(metadata), "utf-8")
        command = [
            sys.executable,
            "-m",
            "datasette",
            "serve",
            str(database),
            "-m",
            str(file),
            "-p",
            str(port),
        ]
        command += ["--setting", "facet_time_limit_ms", "3000", "--setting", "sql_time_limit_ms", "10000"]
        return subprocess.call(command, env=child_environment())
