"""The Jinja environment of the feeds and the site."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from tracker.model.changes import GROUPS, LABELS, Change, tally
from tracker.publish import explaining, markdown
from tracker.util.grouping import group_by
from tracker.util.text import first_few, plural, shorten, slug


def _by_group(changes: list[Change]) -> list[tuple[str, list[Change]]]:
    """In the order of `GROUPS`. Within a group, the changes keep their order."""
    groups = group_by(changes, lambda change: change.group)
    return [(group, groups[group]) for group in GROUPS if group in groups]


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
        "grouped": _by_group,
        "first_few": first_few,
        "plural": plural,
        "shorten": shorten,
        "slug": slug,
    }
    environment.globals |= {"GROUPS": GROUPS, "LABELS": LABELS}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)
