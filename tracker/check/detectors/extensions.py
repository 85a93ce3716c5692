"""Compiled extensions that stay behind while torch moves to another release line."""

from collections.abc import Iterator
from datetime import date, timedelta

from tracker.apidiff.api.outline import Outline
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.explaining import on_the_spot
from tracker.check.planning.plan import BEGINNING, Span, requirements
from tracker.frameworks.torch import extensions
from tracker.model import versions
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.usage.pins.pin import Pin

# An extension may be built against a release this long before it is out.
_RELEASE_CANDIDATES = timedelta(days=14)


def detect(context: CheckContext) -> Iterator[Detection | str]:
    span = next((span for span in context.changes if span.package == extensions.PACKAGE), None)
    if span is None or span.old == BEGINNING or versions.line(span.old) == versions.line(span.new):
        return
    moving = {other.package for other in context.changes if other.old != other.new}
    staying = {(name, pin.version or ""): pin for name, pin in context.pins.items() if name not in moving}
    for key, outline_or_problem in context.lookups.index.outlines(staying).items():
        pin = staying[key]
        outline = outline_or_problem if isinstance(outline_or_problem, Outline) else None
        if not _is_extension(pin.name, outline):
            continue
        remedy = f"Rebuild it for {span.package} {span.new}, or install a build for that version."
        yield f"{pin.name} {pin.version} is a compiled extension. {remedy}"
        if _is_older(context, pin, outline, span):
            yield _outdated(pin, span)


def _outdated(pin: Pin, span: Span) -> Detection:
    change = on_the_spot(span, Fact(what="extension-outdated", names=(span.package,), old=pin.name))
    reason = f"a build of {pin.name} {pin.version} for {span.old} is unlikely to load under {span.new}"
    reference = Reference(pin.name, pin.line or 1)
    return Detection(pin.path, reference, change, change.triggers[0], Match(reason, Doubt.INFERRED))


def _is_extension(name: str, outline: Outline | None) -> bool:
    """An extension that holds torch at a version does not count: it is a blocker instead."""
    if outline is None:
        return name in extensions.KNOWN
    needs_torch = False
    for needed, wanted in requirements(outline.requires):
        if needed == extensions.PACKAGE:
            needs_torch = True
            if any(part.operator in ("==", "~=") for part in wanted.specifier):
                return False
    return name in extensions.KNOWN or (needs_torch and extensions.links(outline.compiled))


def _is_older(context: CheckContext, pin: Pin, outline: Outline | None, span: Span) -> bool:
    """True unless the dates say that the extension came out with the target, or after it."""
    built = _release_date(context, pin.name, pin.version)
    if built is None and outline:
        built = outline.built
    target = _release_date(context, span.package, span.new)
    return built is None or target is None or built < target - _RELEASE_CANDIDATES


def _release_date(context: CheckContext, package: str, version: str | None) -> date | None:
    for release in context.lookups.fetch_releases(package):
        if release.version == version and release.listing and release.listing.uploaded_at:
            return release.listing.uploaded_at.date()
    return None
