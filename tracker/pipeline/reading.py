"""Classifies notes for the store: on the spot, or ahead in other processes where there are many."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tracker.config.tracked import Config
from tracker.model.changes import Change
from tracker.model.updates import Update
from tracker.store import releases
from tracker.store.database import Database
from tracker.util.parallel import Helpers, Packed
from tracker.util.text import digest

if TYPE_CHECKING:
    from tracker.classify.names import Vocabulary

# A package, a version, the notes and their link.
Text = tuple[str, str, str, str | None]
# By the digest of each text.
_Batch = dict[str, Packed[list[Change]]]
# In characters: what pays for starting the helpers, and what is worth one message to them.
_WORTH_IT, _BATCH = 300_000, 40_000


def vocabulary(config: Config, name: str) -> "Vocabulary":
    from tracker.classify.names import Vocabulary
    from tracker.evidence import baseline

    if name == "unknown":
        return Vocabulary()
    package = config.package(name)
    known = baseline.names(name), baseline.parameters(name)
    return Vocabulary(config.module(name), package.aliases, package.tensor_class, *known)


def classify(config: Config, name: str, version: str, text: str, url: str | None = None) -> list[Change]:
    from tracker.classify.reading import classify_notes

    return classify_notes(text, name, version, vocabulary(config, name), url)


def _classify_all(config: Config, texts: list[Text]) -> _Batch:
    """A text that fails is left out. It fails again in the main process, which stores the fault."""
    found = {}
    for text in texts:
        with suppress(Exception):
            found[digest(*text)] = Packed(classify(config, *text))
    return found


@dataclass
class NotesClassifier:
    config: Config
    helpers: Helpers | None = None
    _coming: dict[str, Callable[[], _Batch]] = field(default_factory=dict)
    _expected: int = 0

    def expect(self, db: Database, name: str, source: str, update: Update) -> None:
        """Starts on the notes of an update that the store does not hold."""
        if not (update.notes and self.helpers and self.helpers.are_possible):
            return
        from tracker.pipeline.decision import tidy

        stored = releases.digests(db, name, source)
        texts = [(name, notes.version, tidy(notes.body), notes.url) for notes in update.notes]
        texts = [text for text in texts if (text[1], digest(text[2])) not in stored]
        self._expected += sum(len(text[2]) for text in texts)
        if self._expected <= _WORTH_IT:
            return
        batch: list[Text] = []
        size = 0
        for text in texts:
            batch.append(text)
            size += len(text[2])
            if text is texts[-1] or size > _BATCH:
                wait = self.helpers.start(_classify_all, self.config, batch)
                self._coming |= {digest(*each): wait for each in batch}
                batch, size = [], 0

    def classify(self, *text: *Text) -> list[Change]:
        # Where a version has several sources, all are read again as each arrives.
        key = digest(*text)
        wait = self._coming.get(key)
        if len(self.config.package(text[0]).notes_sources) <= 1:
            self._coming.pop(key, None)
        if wait and key in (done := wait()):
            return done[key].unpacked()
        return classify(self.config, *text)
