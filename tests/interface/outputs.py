"""What programs read: the commands' JSON, the SQL views and the feeds."""

import json
from collections import defaultdict

import tracker
from interface import keys
from interface.sample import run

_COLUMNS = """SELECT m.name AS view, c.name AS field FROM sqlite_master m, pragma_table_info(m.name) c
              WHERE m.type = 'view' ORDER BY m.name, c.cid"""


def printed(sample):
    """What each command prints with `--format json`."""
    arguments = {
        "changes": ["widget", "1.0.0..2.0.0"],
        "check": ["project", "--to", "widget==2.0.0", "--python", "3.9", "--offline"],
        "classify": ["notes.md", "--package", "widget"],
        "edits": ["widget"],
        "history": ["widget.solve"],
        "inspect": sample.wheels,
        "probe": [*sample.pythons, "--adapter", "adapter.py"],
        "search": ["CVE-2026-0001"],
        "sql": [_COLUMNS],
        "stats": [],
        "status": [],
    }
    found = {name: json.loads(run(name, *given, "--format", "json")) for name, given in arguments.items()}
    # One search finds either an advisory or changes.
    found["search"]["changes"] += json.loads(run("search", "solve", "--format", "json"))["changes"]
    return found


def json_keys(outputs):
    found = {}
    for command, value in outputs.items():
        record = tracker.Report if command == "check" else tracker.ChangeList
        found |= keys.by_parent(command, _paths(value, record))
    return found


def _paths(value, record):
    """A list that the sample leaves empty has the keys that its public record declares."""
    seen = set(keys.of_value(value))
    empty = {(*path, keys.ITEM) for path in seen} - seen
    declared = keys.of_schema(record.model_json_schema(mode="serialization"))
    return seen | {path for path in declared if any(path[:n] in empty for n in range(len(path)))}


def views(rows):
    found = defaultdict(list)
    for row in rows:
        found[row["view"]].append(row["field"])
    return dict(found)


def feeds(site):
    addresses, paths = defaultdict(list), set()
    for file in sorted((site / "feeds").rglob("*.*")):
        addresses[f"{file.parent.relative_to(site).as_posix()}/"].append(file.name)
        if file.suffix == ".json":
            paths.update(keys.of_value(json.loads(file.read_bytes())))
    return dict(addresses) | keys.by_parent("JSON Feed", paths)
