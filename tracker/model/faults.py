"""What could not be read or published. A fault stays with its own part, and all else goes on."""

from tracker.model.record import Record

# The parts that are no source of notes.
WHEELS, EVIDENCE = "wheels", "evidence"


class Fault(Record):
    # A source of notes, `wheels`, `evidence`, `watch NAME` or `site GROUP`.
    part: str
    package: str = ""
    version: str = ""
    message: str = ""

    @property
    def subject(self) -> str:
        return " ".join(filter(None, [self.package, self.version])) or self.part
