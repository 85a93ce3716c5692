import pytest

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes


@pytest.mark.parametrize(
    ("entry", "group"),
    [
        ("Fix the loss being counted twice under tensor parallelism", "wrong-results"),
        ("Fix garbled text after a cache hit", "wrong-results"),
        ("Sampler: fix NaN logits for empty prompts", "wrong-results"),
        ("Fix `compute_loss` scaling with accumulation", "wrong-results"),
        ("Fix a crash when the loss is scaled", "fix"),
        ("Fix the wrong loss in the docs", "fix"),
        ("Fix garbage collection of old graphs", "fix"),
        ("Add an option to scale the loss", "feature"),
        ("Refuse a path traversal in shard names", "security"),
        ("Limit the size of headers: https://x.example/advisories/GHSA-aaaa-bbbb-cccc", "security"),
        ("Two versions were withdrawn after a supply-chain attack", "security"),
        ("[Docs] Say how to report a vulnerability", "other"),
    ],
)
def test_what_a_fix_mends(entry, group):
    (change,) = classify_notes(f"- {entry} (#1)", "widget", "1.0", Vocabulary("widget"))
    assert change.group == group
