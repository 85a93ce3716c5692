"""The variables of the environment that code reads. It goes by the text, since parsing takes too long."""

import re

from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.modules import name_of
from tracker.model.references import VARIABLE_NAME

QUOTED = r"""["']{}["']"""
_VARIABLE = QUOTED.format(f"({VARIABLE_NAME})")
_READ = re.compile(
    rf"""(?<!put)(?i:env)\w*+(?:\.(?!setdefault)\w+)*+(?:\(\s*{_VARIABLE}|\[{_VARIABLE}\](?!\ *=[^=]))
    |{_VARIABLE}\s+(?:not\ )?in\ [\w.]*(?i:env)""",
    re.VERBOSE,
)


def read_by(code: str) -> set[str]:
    code = re.sub(r"(?m)^[ \t]*#.*", "", code)
    return {"".join(groups) for groups in _READ.findall(code)}


def reader(package: Distribution, variable: str) -> str | None:
    """Returns the first of the package's modules that reads the variable."""
    for path in package.search(variable, QUOTED):
        if variable in read_by(package.content(path).decode(errors="replace")):
            return name_of(path)
    return None


def mentioned(package: Distribution) -> set[str]:
    """Returns the quoted words that may be variables, in the files that use the environment."""
    words = set()
    for content in map(package.content, package.paths):
        if b"environ" in content or b"getenv" in content:
            words.update(re.findall(_VARIABLE, content.decode(errors="replace")))
    return words
