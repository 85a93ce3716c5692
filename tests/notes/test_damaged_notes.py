"""Notes that are cut, shuffled and spliced still classify, and still publish."""

import random

import pytest
from conftest import CORPUS, NOTES, needs_corpus

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.notes import changelog

OWN = [
    NOTES,
    """\
## 2.0.0 (2026-01-02)

### Expired deprecations

- `widget.a` and `widget.b` are gone:

  - `c`
  - https://g.example/o/r/pull/3

([gh-12](https://g.example/o/r/pull/12))

#### The default of `mode` in `widget.fit` is now `"fast"`

Before:

```py
widget.fit(mode="slow")
```

**Removed**

| Name | Instead |
| --- | --- |
| `widget.d` | `widget.e` (#4) |

<details><summary>Bug fixes</summary>
<ul><li>🚨 fix(core)!: wrong sums by @someone in #5</li></ul>
</details>

> [!WARNING]
> Python 3.9 is no longer supported. :tada: ![a plot](plot.png)
""",
]


def cut(chance, texts):
    text = chance.choice(texts)
    start = chance.randrange(len(text))
    return text[start : start + chance.randrange(1, 3000)]


def shuffled(chance, texts):
    lines = cut(chance, texts).split("\n")
    return "\n".join(chance.sample(lines, len(lines)))


def spliced(chance, texts):
    pieces = [cut(chance, texts)[: chance.choice([3, 20, 200])] for _ in range(12)]
    return "".join(piece + chance.choice(["", "\n", "\n\n", "\n\n- "]) for piece in pieces)


def damaged(damage, texts, count):
    chance = random.Random(damage.__name__)
    for _ in range(count):
        heading = chance.choice(["", "# Breaking changes\n\n", "## Deprecations\n\n", "## Removed\n\n- "])
        yield heading + damage(chance, texts)


def assert_classified(text):
    changes = classify_notes(text, "widget", "1.0", Vocabulary("widget"))
    assert len({change.id for change in changes}) == len(changes), text
    assert all(change.title.strip() for change in changes), text
    assert all(notes.version for notes in changelog.split(text, "widget")), text


DAMAGES = pytest.mark.parametrize("damage", [cut, shuffled, spliced])


@DAMAGES
def test_our_own_notes(damage):
    for text in damaged(damage, OWN, 150):
        assert_classified(text)


@needs_corpus
@DAMAGES
def test_real_notes(damage):
    texts = [file.read_text("utf-8") for file in sorted(CORPUS.glob("github/*/*/releases/*.md"))]
    for text in damaged(damage, list(filter(None, texts)), 100):
        assert_classified(text)


def test_they_are_published(world, services):
    texts = [text for damage in (cut, shuffled, spliced) for text in damaged(damage, OWN, 15)]
    for number, text in enumerate(texts):
        services.release(f"v1.{number}.0", text)
    assert world.run().failed == {}
    assert len(world.feed("releases")) > len(texts) / 2
