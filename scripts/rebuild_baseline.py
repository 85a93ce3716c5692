"""Rebuilds tracker/data/baseline. docs/architecture.md says what it needs."""

import argparse
import hashlib
import subprocess
import sys
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import downloads

import tracker.frameworks
import tracker.probe
from tracker.check.project.plan import requirements
from tracker.config import settings
from tracker.config import tracked as config
from tracker.evidence import baseline, facts, merge, rules, support
from tracker.model import versions
from tracker.model.comparisons import Comparison, Fact
from tracker.model.releases import Listing, Wheel
from tracker.pipeline import ingest
from tracker.probe import probe
from tracker.store import database, releases
from tracker.surface import archive, diff, wheel
from tracker.surface.definitions import Class, Surface
from tracker.surface.namespace import OPAQUE, Namespace
from tracker.util.fingerprint import code_version

# The first version of each package, and whether its patch releases are compared too.
PACKAGES = {
    "torch": ("1.13.1", True),
    "torchvision": ("0.16.0", True),
    "diffusers": ("0.28.0", True),
    "jax": ("0.5.0", True),
    "transformers": ("4.57.0", False),
}
FIRST_PROBED = "2.13.0"
CONFIG = config.load(config.shipped())

# What keeps the baseline under 3 MB. `tracker inspect` has no such limits.
MOST_NAMES = 5
DEEPEST_NAME = 4
LAST_POSITION = 2


def listings(package: str, cache: Path) -> list[Listing]:
    return support.listings(
        support.File(
            versions.require(file["filename"].split("-")[1]),
            Wheel(filename=file["filename"]),
            datetime.fromisoformat(file["uploaded_at"]),
            file["requires_python"],
        )
        for file in downloads.listing(package, cache)
    )


def surface_of(path: Path, known: Surface | None) -> Surface:
    if (surface := wheel.cached(path.parent / "surfaces", path.name)) is None:
        with archive.open_wheel(path, path.name) as opened:
            surface = wheel.read(opened, path.name, known)
        wheel.cache(path.parent / "surfaces", path.name, surface)
    return surface


def requires(path: Path) -> list[str]:
    with archive.open_wheel(path, path.name) as opened:
        lines = archive.requirements(archive.metadata(opened, path.name))
    return [f"{name}{wanted.specifier}" for name, wanted in requirements(lines) if name in CONFIG.packages]


def vocabulary(namespace: Namespace, package: str) -> set[str]:
    """The shortest public name of each function and class, the modules on the way, and a tensor's methods."""
    shortest: dict[tuple[str, str], str] = {}
    for module in sorted(namespace.modules, key=lambda name: (name.count("."), name)):
        for name, found, public in namespace.offers(module) if module.count(".") < DEEPEST_NAME else ():
            if public and ".models." not in f"{module}.":
                shortest.setdefault((module, name) if found is OPAQUE else found[:2], f"{module}.{name}")
    names = set(shortest.values())
    names |= {name.rpartition(".")[0] for name in names if name.count(".") > 1}
    tensor = CONFIG.packages[package].tensor_class
    if tensor and (found := namespace.at(tensor)) and isinstance(found.definition, Class):
        names |= {f"{tensor}.{name}" for name, _ in namespace.members(found) if name[0] != "_"}
    return names


def slimmed(fact: Fact) -> Fact | None:
    """Of private things, only the modules and names that went. Of defaults, only plain values."""
    # One model's own classes are many, and are written under their shortest name.
    of_a_model = any(".models." in name for name in fact.names[:3])
    names = [name for name in fact.names if "._" not in name or fact.private]
    names = names[: 1 if fact.private or of_a_model else MOST_NAMES]
    member = any(part[:1].isupper() for part in names[0].split(".")[:-1])
    inner = member or "test" in names[0] or of_a_model
    if fact.private and (inner or fact.what not in ("module-removed", "name-removed")):
        return None
    if ".modular_" in names[0] or (".models." in names[0] and member):
        return None
    if fact.what == "default-changed" and not facts.is_plain_default(fact):
        return None
    if fact.what == "parameter-moved" and (fact.position or 0) > LAST_POSITION:
        return None
    return fact.model_copy(update={"names": tuple(names)})


def with_comebacks(comparison: Comparison, later: Namespace, version: str) -> Comparison:
    """A name that a later release has again is no obstacle to an upgrade that goes that far."""

    def is_back(fact: Fact) -> bool:
        return fact.what in ("name-removed", "module-removed") and later.at(fact.names[0]) not in (
            None,
            OPAQUE,
        )

    back = (
        f.model_copy(update={"restored_in": version}) if not f.restored_in and is_back(f) else f
        for f in comparison.facts
    )
    return comparison.model_copy(update={"facts": tuple(back)})


def compare_wheels(package: str, chosen: list[str], cache: Path) -> tuple[list[Comparison], set[str]]:
    done: list[Comparison] = []
    public: set[str] = set()
    before, hashes = None, []
    for version in chosen:
        print(f"Reading {package} {version}", flush=True)
        path = downloads.wheel(package, version, cache)
        with path.open("rb") as file:
            hashes = [*hashes[-1:], hashlib.file_digest(file, "sha256").hexdigest()]
        surface = surface_of(path, before)
        namespace = Namespace.of(surface)
        public |= vocabulary(namespace, package)
        done = [with_comebacks(comparison, namespace, version) for comparison in done]
        if before:
            found = diff.compare(before, surface)
            kept = tuple(filter(None, map(slimmed, found.facts)))
            done.append(
                found.model_copy(update={"facts": kept, "details": found.details | {"sha256": hashes}})
            )
        before = surface
    return done, public


def run_probes(chosen: list[str], environments: Path) -> list[Comparison]:
    usable = []
    for version in chosen:
        folder, uv = environments / f"torch-{version}", [sys.executable, "-m", "uv"]
        if not folder.exists():
            subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
            if subprocess.run(
                [*uv, "pip", "install", "-p", folder, f"torch=={version}", "expecttest", "numpy"]
            ).returncode:
                print(f"torch {version} does not install here, and is not probed", file=sys.stderr)
                continue
        usable.append(folder)
    found = []
    for old, new in pairwise(usable):
        saved = environments / f"{old.name}-{new.name}-{code_version(tracker.probe, tracker.frameworks)}.json"
        if not saved.exists():
            print(f"Probing {old.name} and {new.name}", flush=True)
            saved.write_text(probe(str(old), str(new)).model_dump_json())
        found.append(Comparison.model_validate_json(saved.read_text()))
    return found


def with_entries(package: str, comparisons: list[Comparison]) -> list[Comparison]:
    """Records which entry of the stored notes describes each fact."""
    with database.connect(settings.load().database) as db:
        noted = [
            release.version
            for release in releases.of(db, package)
            if release.has_notes and not release.prerelease
        ]
        entries = [
            e for v in noted for e in ingest.classify(CONFIG, package, v, releases.body(db, package, v))
        ]
        described = merge.merge(
            entries, comparisons, rules.shipped(package), releases.of(db, package)
        ).described
    result = []
    for comparison in comparisons:
        entry_of = {
            fact: {
                "entry": entry.id,
                "entry_version": entry.version,
                "entry_ref": next(iter(entry.refs), None),
            }
            for change, group in facts.to_changes(comparison)
            if (entry := described.get(change.id))
            for fact in group
        }
        marked = (fact.model_copy(update=entry_of.get(fact)) for fact in comparison.facts)
        result.append(comparison.model_copy(update={"facts": tuple(marked)}))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cache", type=Path, help="a folder for wheels and environments, which may be used again"
    )
    parser.add_argument("packages", nargs="*", default=list(PACKAGES))
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    for package in args.packages:
        first, patches = PACKAGES[package]
        listed = [one for one in listings(package, args.cache) if one.wheels]
        recent = [one.version for one in listed if versions.sort_key(one.version) >= versions.sort_key(first)]
        chosen = recent if patches else list({versions.line(v): v for v in reversed(recent)}.values())[::-1]
        comparisons, public = compare_wheels(package, chosen, args.cache)
        if package == "torch":
            comparisons += run_probes(chosen[chosen.index(FIRST_PROBED) :], args.cache / "environments")
        for old in (baseline.ROOT / package).glob("*.tsv"):
            old.unlink()
        baseline.write_names(package, public)
        needs = {version: requires(downloads.wheel(package, version, args.cache)) for version in recent}
        baseline.write_releases(
            package, f"{datetime.now(UTC):%F}", ((one, needs.get(one.version)) for one in listed)
        )
        for comparison in with_entries(package, comparisons):
            baseline.write_comparison(comparison)


if __name__ == "__main__":
    main()
