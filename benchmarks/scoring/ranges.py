"""Checks what the start of `tracker changes` must and must not say of a range of releases."""

import subprocess
import sys
from collections.abc import Iterator

from scoring import services
from scoring.cases import Options, Result

_OPENING = 2000


def plain(text: str) -> str:
    return " ".join(text.replace("`", "").lower().split())


def is_told(fact: dict, text: str) -> bool:
    return any(plain(words) in plain(text) for words in fact["any_of"])


def case_id(case: dict) -> str:
    return f"{case['package']} {case['from']}..{case['to']}"


def score(options: Options) -> Iterator[Result]:
    cases = [case for case in options.load("ranges.json") if options.chooses(case_id(case))]
    with services.synced_data(options, {case["package"] for case in cases}) as data:
        for case in cases:
            command = [sys.executable, "-m", "tracker", "changes", *case_id(case).split()]
            command += ["--sources", services.SOURCES, "--data-dir", data]
            done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
            if done.returncode not in (0, 3):  # 3 says that some notes are missing.
                sys.exit(f"`tracker changes {case_id(case)}` exited with {done.returncode}.")
            text = done.stdout[:_OPENING]
            for fact in case["told"]:
                passed = is_told(fact, text)
                yield Result(
                    f"{case_id(case)} {fact['any_of'][0]}", passed, "told" if passed else "missed", "told"
                )
            for fact in case["outdated"]:
                passed = not is_told(fact, text)
                summary = "left out" if passed else "told, though outdated"
                yield Result(f"{case_id(case)} {fact['any_of'][0]}", passed, summary, "outdated")
