"""Quick tests on the text of a definition, which spare most of them the parser."""

import re
from functools import lru_cache

from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api

_REMARK = re.compile(
    rb"versionchanged:.*|deprecated::.*|FutureWarning|DeprecationWarning|deprecation_warning"
)


def around(api: Api, declaration: Declaration) -> bytes:
    """The text of the top-level definition that a declaration is, or is in."""
    package = api.supplier(declaration.module)
    if package is None or declaration.module not in api.namespace.modules:
        return b""
    paths = api.namespace.modules.files(declaration.module)[1]
    return package.source_of(paths[0], declaration.name.partition(".")[0]) if paths else b""


def is_reworded(old: Api, before: Declaration, new: Api, after: Declaration) -> bool:
    """Whether that text has other dated notes or warnings."""
    return _remarks(around(old, before)) != _remarks(around(new, after))


@lru_cache(maxsize=64)
def _remarks(source: bytes) -> list[bytes]:
    if b"Warning" not in source and b"deprecat" not in source and b"versionchanged:" not in source:
        return []  # Looking for the words is faster than matching the pattern.
    return _REMARK.findall(source)
