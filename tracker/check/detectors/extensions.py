"""Compiled extensions that stay behind while torch moves to another release line."""

from collections.abc import Iterator
from datetime import date, timedelta

from tracker.check.detectors.base import Hit, Scene
from tracker.check.project.pins.pin import Pin
from tracker.check.project.plan import BEGINNING, Span, requirements
from tracker.check.readers.python.values import Use
from tracker.check.resolving.explaining import on_the_spot
from tracker.frameworks.torch import extensions
from tracker.model import versions
from tracker.model.comparisons import Fact
from tracker.surface.outline import Outline

# An extension may be built against a release this long before it is out.
_RELEASE_CANDIDATES = timedelta(days=14)


def detect(scene: Scene) -> Iterator[Hit | str]:
    span = next((span for span in scene.changes if span.package == extensions.PACKAGE), None)
    if span is None or span.old == BEGINNING or versions.line(span.old) == versions.line(span.new):
        return
    moving = {other.package for other in scene.changes if other.old != other.new}
    staying = {(name, pin.version or ""): pin for name, pin in scene.pins.items() if name not in moving}
    for key, outline in scene.knowledge.outlines(staying).items():
        pin, held = staying[key], outline if isinstance(outline, Outline) else None
        if not _is_extension(pin.name, held):
            continue
        remedy = f"Rebuild it for {span.package} {span.new}, or install a build for that version."
        yield f"{pin.name} {pin.version} is a compiled extension. {remedy}"
        if _is_older(scene, pin, held, span):
            change = on_the_spot(span, Fact(what="extension-outdated", names=(span.package,), old=pin.name))
            reason = (
                f"a build of {pin.name} {pin.version} for {span.old} is unlikely to load under {span.new}"
            )
            yield Hit(
                pin.path,
                Use(pin.name, pin.line or 1, "resolved"),
                change,
                change.triggers[0],
                "medium",
                reason,
            )


def _is_extension(name: str, outline: Outline | None) -> bool:
    """One that holds torch at a version is a blocker instead."""
    if outline is None:
        return name in extensions.KNOWN
    needs = [wanted for needed, wanted in requirements(outline.requires) if needed == extensions.PACKAGE]
    if any(part.operator in ("==", "~=") for wanted in needs for part in wanted.specifier):
        return False
    return name in extensions.KNOWN or (bool(needs) and extensions.links(outline.compiled))


def _is_older(scene: Scene, pin: Pin, outline: Outline | None, span: Span) -> bool:
    """Unless the dates say that it came out with the target, or after it."""
    own = _released(scene, pin.name, pin.version or "") or (outline.built if outline else None)
    target = _released(scene, span.package, span.new)
    return own is None or target is None or own < target - _RELEASE_CANDIDATES


def _released(scene: Scene, package: str, version: str) -> date | None:
    listings = (
        release.listing for release in scene.knowledge.releases(package) if release.version == version
    )
    return next((listing.uploaded_at.date() for listing in listings if listing and listing.uploaded_at), None)
