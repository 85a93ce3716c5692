import pytest

from tracker.apidiff.api import archive


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"Name: a\r\nRequires-Dist: b>=1\r\nrequires-dist: c \r\n", ["b>=1", "c"]),
        (b"Requires-Dist: b; extra == 'x'\nRequires-Dist: c; os_name == 'nt'\n", ["c; os_name == 'nt'"]),
        (b"Requires-Dist: b\n >=1\nRequires-Dist: c;\n extra == 'x'\n", ["b >=1"]),
        (b"Author: Jos\xe9\nRequires-Dist: b\n\nRequires-Dist: in-the-readme\n", ["b"]),
        (b"", []),
    ],
)
def test_what_a_plain_install_requires(content, expected):
    assert archive.requirements(content) == expected
