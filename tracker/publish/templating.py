"""The Jinja environment of the feeds and the site."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from tracker.model.changes import GROUPS, LABELS, Change, tally
from tracker.publish import explaining, markdown
from tracker.util.text import plural, shorten, slug


def grouped(changes: list[Change]) -> list[tuple[str, list[Change]]]:
    """Within a group, they keep their order."""
    groups = ((group, [change for change in changes if change.group == group]) for group in GROUPS)
    return [(group, members) for group, members in groups if members]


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
        "explanation": explaining.explanation,
        "excerpt": explaining.excerpt,
        "tally": tally,
        "grouped": grouped,
        "plural": plural,
        "shorten": shorten,
        "slug": slug,
    }
    environment.globals |= {"GROUPS": GROUPS, "LABELS": LABELS}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)
