import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from tracker.errors import InputError
from tracker.model import versions


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("v2.6.0", ("2.6.0", False)),
        ("v5.21", ("5.21.0", False)),
        ("jax-v0.4.1", ("0.4.1", False)),
        ("release/1.2.3", ("1.2.3", False)),
        ("v0.8.5.post1", ("0.8.5.post1", False)),
        ("v2.6.0-rc3", ("2.6.0rc3", True)),
        ("v4.49.0-Gemma-3", ("4.49.0-Gemma-3", True)),
        ("jaxlib-v0.4.1", None),
        ("ciflow/trunk/123", None),
        ("test-docs", None),
        ("20240101", None),
    ],
)
def test_tags(tag, expected):
    assert versions.from_tag(tag, "jax") == expected


VERSIONS = st.from_regex(
    r"[0-9]{1,2}(\.[0-9]{1,2}){0,4}((a|b|rc)[0-2])?(\.post[0-2])?(\.dev[0-2])?", fullmatch=True
)


@given(VERSIONS, VERSIONS)
def test_sort_keys_order_as_versions_do(a, b):
    key_a, key_b = (versions.sort_key(versions.require(text)) for text in (a, b))
    assert (key_a < key_b, key_a == key_b) == (Version(a) < Version(b), Version(a) == Version(b))


def test_gaps_are_implied():
    assert versions.implied_by(["2.10.0", "2.12.1"]) == ["2.11.0", "2.12.0"]


@pytest.mark.parametrize(
    ("text", "said"), [("2.1", "not a range"), ("2..1", "backwards"), ("x..2", "not a version")]
)
def test_bad_ranges(text, said):
    with pytest.raises(InputError, match=said):
        versions.parse_range(text)


@pytest.mark.parametrize(
    ("chosen", "among", "expected"),
    [
        ("", "1.0", ""),
        ("1.0 1.1", "", "1.0, 1.1"),
        ("1.10 1.8 1.9", "", "1.8 to 1.10"),
        ("1.0 1.1 1.2 1.4", "1.3", "1.0 to 1.2, 1.4"),
        ("1.0 1.2 1.4", "1.0 1.1 1.2 1.3 1.4", "1.0, 1.2, 1.4"),
    ],
)
def test_a_range_skips_no_version(chosen, among, expected):
    assert versions.as_ranges(chosen.split(), among.split()) == expected
