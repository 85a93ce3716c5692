"""Rules: changes in our own words, or a team's, with the conditions under which code meets them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, model_validator

from tracker.classify import identity
from tracker.config.tracked import Name, StrictTable, WebAddress
from tracker.errors import InputError
from tracker.model import versions
from tracker.model.changes import Aspect, Change, Effect, Trigger
from tracker.util import yamlfile
from tracker.util.text import read_text, unique

SHIPPED = Path(__file__).parent.parent / "data" / "rules"
_ASPECTS: dict[str, Aspect] = {
    "used": "name",
    "passed": "parameter",
    "omitted": "default",
    "positional": "order",
    "gradient": "gradient",
    "called": "behaviour",
}


def _version(text: str) -> str:
    try:
        return versions.require(text)
    except InputError as error:
        raise ValueError(str(error)) from error


class _Condition(Trigger):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.when in ("passed", "omitted") and not self.parameter:
            raise ValueError(f"'when: {self.when}' needs a 'parameter'")
        if self.when == "positional" and self.position is None:
            raise ValueError("'when: positional' needs a 'position', counted from 0")
        if self.bounds and self.when != "gradient":
            raise ValueError("'bounds' goes with 'when: gradient'")
        return self


class Rule(StrictTable):
    package: Name
    version: Annotated[str, AfterValidator(_version)]
    title: str
    source: WebAddress
    advice: str = ""
    kind: Literal["breaking", "deprecation"] = "breaking"
    effect: Effect = "error"
    ref: int | None = None
    only_if: str | None = None
    match: tuple[_Condition, ...] = ()

    def change(self) -> Change:
        refs = (self.ref,) if self.ref else ()
        parameters = "|".join(condition.parameter or "" for condition in self.match).split("|")
        return Change(
            id=identity.stem(self.package, self.version, refs, self.title),
            package=self.package,
            version=self.version,
            kind=self.kind,
            effect=self.effect if self.kind == "breaking" else None,
            title=self.title,
            body=f"{self.title}.\n\n{self.advice}".strip(),
            url=self.source,
            symbols=unique(condition.symbol for condition in self.match if "*" not in condition.symbol),
            parameters=unique(filter(None, parameters)),
            refs=refs,
            evidence=("rule",),
            reason="described by a rule",
            aspect=_ASPECTS[self.match[0].when] if self.match else None,
            triggers=tuple(Trigger.model_validate(dict(c) | {"only_if": self.only_if}) for c in self.match),
            advice=self.advice or None,
        )


class _RulesFile(StrictTable):
    rules: tuple[Rule, ...]


def load(paths: Sequence[Path]) -> list[Change]:
    """A folder stands for the YAML files in it."""
    changes: list[Change] = []
    for path in paths:
        files = sorted(path.glob("*.y*ml")) if path.is_dir() else [path]
        for file in files:
            changes += map(Rule.change, yamlfile.load(read_text(file), file, _RulesFile).rules)
    return changes


def shipped(package: str) -> list[Change]:
    return load(list(SHIPPED.glob(f"{package}.yaml")))
