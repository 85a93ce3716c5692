"""The Jinja environment of the feeds and the site."""

import re
from functools import cache
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from tracker.model.changes import GROUPS, Change
from tracker.publish import markdown
from tracker.util.text import plural, shorten, slug


def grouped(changes: list[Change]) -> list[tuple[str, list[Change]]]:
    """Takes changes in order of urgency."""
    return [(group, list(members)) for group, members in groupby(changes, key=lambda change: change.group)]


def explanation(change: Change) -> str:
    """The entry as Markdown, without a first line that only repeats its title."""
    from tracker.notes.markup import plain

    first, _, rest = change.body.partition("\n\n")
    repeats = re.sub(r"\W", "", plain(first[:5000])) == re.sub(r"\W", "", change.title)
    return rest if repeats else change.body


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tracker.publish"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "markdown": markdown.render,
        "inline": markdown.inline,
        "explanation": explanation,
        "grouped": grouped,
        "plural": plural,
        "shorten": shorten,
        "slug": slug,
    }
    environment.globals["GROUPS"] = GROUPS
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)
