"""Runs each snippet that `tracker probe` reported, outside the probe.

tracker probe OLD NEW --format json | python benchmarks/confirm_snippets.py OLD NEW
"""

import json
import subprocess
import sys

_RUN = """
import json, sys, torch
printed = []
for snippet in json.load(sys.stdin):
    setup, _, expression = snippet.rpartition("; ")
    try:
        exec(setup)
        printed.append(repr(eval(expression)))
    except Exception as error:
        printed.append(type(error).__name__)
print(json.dumps(printed))
"""

snippets = [one["snippet"] for change in json.load(sys.stdin)["changes"] for one in change["measurements"]]
old, new = (
    json.loads(
        subprocess.run(
            [python, "-c", _RUN], input=json.dumps(snippets), capture_output=True, text=True, check=True
        ).stdout
    )
    for python in sys.argv[1:]
)
same = [snippet for snippet, before, after in zip(snippets, old, new, strict=True) if before == after]
print(f"{len(snippets) - len(same)} of {len(snippets)} snippets give another result", *same, sep="\n  ")
