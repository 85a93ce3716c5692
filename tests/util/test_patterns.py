import re

from hypothesis import given
from hypothesis import strategies as st

from tracker.util.patterns import Pattern

ATOMS = st.sampled_from(["a", "b", "Ab", "s", " ", "[ab]", "[^a]", ".", r"\b", "^", r"\w"])
FORMS = [
    "{}{}",
    "(?:{}|{})",
    "({})?{}",
    "(?:{})+{}",
    "(?:{})*{}",
    "(?={}){}",
    "(?!{}){}",
    "(?i:{}){}",
    "{}|{}",
]
SOURCES = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=8
)


@given(SOURCES, st.sampled_from([0, re.I]), st.lists(st.text("abABſ ", max_size=6), min_size=10, max_size=10))
def test_looking_for_its_words_first_changes_no_result(source, flags, texts):
    pattern = Pattern(source, flags)
    assert [pattern.sub("-", text) for text in texts] == [
        re.sub(source, "-", text, flags=flags) for text in texts
    ]


def test_a_text_without_its_words_is_passed_over():
    pattern = Pattern(r"\b(?:remov(?:e|ed)|drop) \w+")
    assert (pattern.may_match("we removed it"), pattern.may_match("we added it")) == (True, False)
