"""Rebuilds tracker/data/baseline.

python scripts/rebuild_baseline.py CACHE_DIR [PACKAGE...]

First raise `DIFFER_VERSION` if `apidiff/` finds other facts, install `.[dev]` and pip 25.1 or newer, and run
`tracker sync`, so that findings can be matched to notes. It downloads about 4 GB of wheels, and asks the
index only about versions that the baseline lacks. Facts keep their ids. The probes' results stay unless
`--probe` is given, which makes an environment of about 5 GB for each torch.
"""

import argparse
import hashlib
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import downloads

import tracker.frameworks
import tracker.runtime
from tracker.apidiff import defaults, history
from tracker.apidiff.api import archive, exports
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.namespace import OPAQUE, Namespace
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds import KINDS
from tracker.apidiff.kinds.remarked import Remarked
from tracker.apidiff.kinds.result_documented import ResultDocumented
from tracker.config import settings
from tracker.config import tracked as config
from tracker.evidence import baseline, facts, merge, refuted, reverts, rules, support
from tracker.model import versions
from tracker.model.comparisons import DIFFER_VERSION, Comparison, Fact
from tracker.model.confidence import Doubt
from tracker.model.releases import Listing, Wheel
from tracker.pipeline import inspection, reading
from tracker.runtime.probe import probe
from tracker.store import database, releases
from tracker.util.cache import Cache
from tracker.util.fingerprint import code_version

# The first version of each package, and whether its patch releases are compared too.
PACKAGES = {
    "torch": ("1.13.1", True),
    "torchvision": ("0.16.0", True),
    "diffusers": ("0.28.0", True),
    "jax": ("0.4.26", True),
    "transformers": ("4.37.0", False),
    "trl": ("0.8.0", True),
    "numpy": ("1.22.0", False),
    "pandas": ("1.4.0", False),
    "scikit-learn": ("1.1.0", False),
    "scipy": ("1.9.0", False),
    "xgboost": ("1.6.0", False),
}
FIRST_PROBED = "2.13.0"
CONFIG = config.load(config.shipped())

# What keeps the baseline under 7 MB. `tracker inspect` has no such limits.
MOST_NAMES = 5
DEEPEST_NAME = 4
LAST_POSITION = 2


def listings(package: str, cache: Path) -> list[Listing]:
    """The index is asked only about the versions that the baseline lacks."""
    known = [listing for listing, _ in baseline.releases(package)]
    fresh = support.listings(
        support.File(
            versions.require(file["filename"].split("-")[1]),
            Wheel(filename=file["filename"]),
            datetime.fromisoformat(file["uploaded_at"]),
            file["requires_python"],
        )
        for file in downloads.listing(package, cache, {listing.version for listing in known})
    )
    return sorted(known + fresh, key=lambda listing: versions.sort_key(listing.version))


def sources(package: str, version: str, cache: Path) -> Distribution:
    return inspection.read_wheel(downloads.wheel(package, version, cache), Cache(cache))


def requires(path: Path) -> list[str]:
    with archive.open_wheel(path, path.name) as opened:
        return archive.requirements(archive.metadata(opened, path.name))


def vocabulary(namespace: Namespace, package: str) -> set[str]:
    """The shortest public name of each function and class, the modules on the way, and a tensor's methods."""
    shortest: dict[tuple[str, str], str] = {}
    for module in sorted(namespace.modules, key=lambda name: (name.count("."), name)):
        for name, found, public in exports.of(namespace, module) if module.count(".") < DEEPEST_NAME else ():
            if public and ".models." not in f"{module}.":
                shortest.setdefault((module, name) if found is OPAQUE else found[:2], f"{module}.{name}")
    names = set(shortest.values())
    names |= {name.rpartition(".")[0] for name in names if name.count(".") > 1}
    tensor = CONFIG.packages[package].tensor_class
    if tensor and (found := namespace.at(tensor)) and isinstance(found.definition, Class):
        names |= {f"{tensor}.{name}" for name, _ in namespace.members(found) if name[0] != "_"}
    return names


def is_member(name: str) -> bool:
    return any(part[:1].isupper() for part in name.split(".")[:-1])


def slimmed(fact: Fact) -> Fact | None:
    """Of private things, only the modules and names that went. Of defaults, only plain values."""
    is_gone = fact.what in ("module-removed", "name-removed")
    if fact.private:
        names = [n for n in fact.names if not (is_member(n) or "test" in n or ".models." in n)]
        return fact.model_copy(update={"names": tuple(names[:MOST_NAMES])}) if names and is_gone else None
    names = [name for name in fact.names if "._" not in name]
    # One model's own classes are many, and are mostly called under their shortest name.
    of_a_model = any(".models." in name for name in fact.names[:3])
    names = names[: 1 if of_a_model and not is_gone else MOST_NAMES]
    if not names or ".modular_" in names[0] or (".models." in names[0] and is_member(names[0])):
        return None
    if fact.what == "default-changed" and defaults.doubt("", fact.old, fact.new) is Doubt.SUSPECTED:
        return None
    if fact.what == "parameter-moved" and (fact.position or 0) > LAST_POSITION:
        return None
    return without_quote(fact).model_copy(update={"names": tuple(names)})


def without_quote(fact: Fact) -> Fact:
    """We ship no sentence of theirs. A fact that says little without one serves only to bear notes out."""
    kind = KINDS[fact.what]
    if not fact.quote or kind is ResultDocumented:
        return fact
    doubt = Doubt.SUSPECTED if issubclass(kind, Remarked) and kind.effect else fact.doubt
    return fact.model_copy(update={"quote": None, "doubt": doubt})


def compare_wheels(package: str, chosen: list[str], cache: Path) -> Iterator[Comparison]:
    """Whole, and kept in the cache for as long as the reader's version stays."""
    for old, new in pairwise(chosen):
        saved = cache / "comparisons" / f"{package}-{old}-{new}-{DIFFER_VERSION}.json"
        if not saved.exists():
            print(f"Comparing {package} {old} and {new}", flush=True)
            paths = [downloads.wheel(package, version, cache) for version in (old, new)]
            before, after = sources(package, old, cache), sources(package, new, cache)
            found = history.compare(before, after, both_ways=True)
            after.remember()
            found.details["sha256"] = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
            saved.parent.mkdir(exist_ok=True)
            saved.write_text(found.model_dump_json(exclude_defaults=True), "utf-8")
        yield Comparison.model_validate_json(saved.read_bytes())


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
        saved = (
            environments / f"{old.name}-{new.name}-{code_version(tracker.runtime, tracker.frameworks)}.json"
        )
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
            e for v in noted for e in reading.classify(CONFIG, package, v, releases.body(db, package, v))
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


def with_undoing(comparisons: list[Comparison]) -> Iterator[Comparison]:
    """Of all that a release adds, only what brings an earlier fact to an end."""
    earlier: set[object] = set()
    for comparison in comparisons:
        undoes = []
        for fact in comparison.undoes:
            names = tuple(n for n, key in zip(fact.names, reverts.keys(fact), strict=True) if key in earlier)
            if names:
                undoes.append(fact.model_copy(update={"names": names}))
        earlier.update(key for fact in comparison.facts for key in reverts.keys(fact))
        yield comparison.model_copy(update={"undoes": tuple(undoes)})


def public_names(package: str, version: str, cache: Path) -> list[str]:
    saved = cache / "names" / f"{package}-{version}-{DIFFER_VERSION}.txt"
    if not saved.exists():
        namespace = Api.of(sources(package, version, cache)).namespace
        saved.parent.mkdir(exist_ok=True)
        saved.write_text("\n".join(vocabulary(namespace, package)), "utf-8")
    return saved.read_text("utf-8").split()


def write_names(package: str, chosen: list[str], cache: Path) -> None:
    public = {name for version in chosen for name in public_names(package, version, cache)}
    api = Api.of(sources(package, chosen[-1], cache))
    lasting = {name for name in public if api.namespace.at(name) is not OPAQUE and api.works(name)}
    today, newest = f"{datetime.now(UTC):%F}", baseline.Lasting(chosen[-1], lasting)
    baseline.write_names(package, CONFIG.module(package), today, public, newest)


def rebuild(package: str, cache: Path, probes: bool) -> None:
    first, patches = PACKAGES[package]
    listed = [one for one in listings(package, cache) if one.wheels]
    recent = [one.version for one in listed if versions.sort_key(one.version) >= versions.sort_key(first)]
    chosen = recent if patches else list({versions.line(v): v for v in reversed(recent)}.values())[::-1]
    shipped = {(one.witness, one.version): one for one in baseline.comparisons(package)}
    comparisons = []
    for found in compare_wheels(package, chosen, cache):
        # Subscribers have seen the ids that the shipped facts lead to.
        informed = reverts.carried_over(found, shipped.get(("wheel", found.version), found))
        comparisons.append(
            found.model_copy(update={"facts": tuple(filter(None, map(slimmed, informed.facts)))})
        )
    comparisons = list(with_undoing([refuted.left_out(comparison) for comparison in comparisons]))
    if probes and package == "torch":
        comparisons += run_probes(chosen[chosen.index(FIRST_PROBED) :], cache / "environments")
    else:
        comparisons += [one for one in shipped.values() if one.witness == "run"]
    write_names(package, chosen, cache)
    needs = {version: requires(downloads.wheel(package, version, cache)) for version in recent}
    baseline.write_releases(package, ((one, needs.get(one.version)) for one in listed))
    matched = with_entries(package, comparisons)
    for old in (baseline.ROOT / package).glob("*.tsv"):
        old.unlink()
    for comparison in matched:
        baseline.write_comparison(comparison)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cache", type=Path, help="a folder for wheels and environments, which may be used again"
    )
    parser.add_argument("packages", nargs="*", default=list(PACKAGES))
    parser.add_argument("--probe", action="store_true", help="run torch's operators again, too")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    for package in args.packages:
        rebuild(package, args.cache, args.probe)


if __name__ == "__main__":
    main()
