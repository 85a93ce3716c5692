"""Runs inside the environment under test, so it uses the standard library and an adapter alone.

It answers each line of JSON on its input with one on its output. An adapter is a file with:

    PACKAGE              the name of the package
    version()            the installed version
    operators()          {operator: {"names": [...], "related": [...]}}
    cases(operator)      [{"setup": code, "expression": code, "aspect": "value" or "gradient",
                           "family": text, "control": the setup in higher precision}], the simplest first
    scope()              the names that such code may use
    describe(result)     [{"dtype": text, "shape": [...], "values": [...], "tolerance": number}]
"""

from __future__ import annotations

import json
import os
import runpy
import sys
import warnings
from typing import Any


def _run(adapter: dict[str, Any], case: dict[str, str]) -> Any:
    scope = adapter["scope"]()
    try:
        exec(case["setup"], scope)
        return adapter["describe"](eval(case["expression"], scope))
    except Exception as error:
        return {"error": type(error).__name__}


def main() -> None:
    # Whatever the package prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    adapter: dict[str, Any] = {}
    for line in sys.stdin:
        verb, arguments = json.loads(line)
        answer: dict[str, Any]
        try:
            adapter = adapter or runpy.run_path(sys.argv[1])
            if verb == "run":
                answer = {"result": [_run(adapter, case) for case in arguments]}
            elif verb == "version":
                answer = {"result": [adapter["PACKAGE"], adapter["version"]()]}
            else:
                answer = {"result": adapter[verb](*arguments)}
        except Exception as error:
            answer = {"failure": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
