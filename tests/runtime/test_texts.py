"""Which texts count as the same."""

import pytest

from tracker.runtime.compare import texts
from tracker.runtime.compare.texts import SteadyText


@pytest.mark.parametrize(
    ("old", "old_again", "new", "expected"),
    [
        ("loss 0.333333333", None, "loss 0.333333334", "slight"),
        ("loss 0.6931", None, "loss 0.6932", "slight"),
        ("residual 1e-16", None, "residual -3e-16", "slight"),
        ("a  b", None, "a b", "slight"),
        ("loss 0.69", None, "loss 0.70", "differs"),
        ("rows 100000000", None, "rows 100000001", "differs"),
        ("count 3", None, "count 3.0", "differs"),
        ("a\n", None, "a\nb\n", "differs"),
        ("with 1.26.4", None, "with 2.0.2+cpu", "slight"),
        ("took 1.5 s: 7", "took 1.6 s: 7", "took 12 s: 7", "same"),
        ("took 1.5 s: 7", "took 1.6 s: 7", "took 12 s: 8", "differs"),
        ("at 10/60\nat 20/60\n", "at 10/60\nat 21/60\n", "at 11/60\nat 22/60\n", "same"),
        ("made 1\nrows 2\n", "made 2\nrows 2\n", "made 3\nrows 3\n", "differs"),
    ],
)
def test_texts(old, old_again, new, expected):
    tolerance = texts.Tolerance(1e-5, {("1.26.4", "2.0.2")})
    found = texts.compare(SteadyText(old, old_again), SteadyText(new), tolerance, is_cut=False)
    assert ("same" if not found else "slight" if found.is_slight else "differs") == expected
