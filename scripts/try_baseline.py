"""Tries the baseline's removals by running each version.

python scripts/try_baseline.py CACHE_DIR [PACKAGE[==VERSION]...] [--torch WHEEL]

It installs each version with its dependencies as they were at its release, on Linux or macOS. A name is
imported. A keyword is really passed, and the call is stopped as it enters the function's own code, so that
metaclasses and decorators run and the function does not. A claim stays untried if it needs an instance or a
missing dependency, or the keyword goes into `**kwargs`.

What still works goes into the package's `refuted.txt`. It is left out of the baseline, also by a rebuild, and
a check against that version takes it as `low`.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from trial import CONFIRMED, REFUTED, UNTRIED

from tracker.brief import weight
from tracker.evidence import baseline, facts, refuted
from tracker.evidence.reach import Census
from tracker.evidence.refuted import Claim
from tracker.model import versions
from tracker.model.comparisons import Comparison

KINDS = ("module-removed", "name-removed", "parameter-removed")
# What is installed beside each package, so that its optional parts import.
COMPANIONS = {
    "numpy": ["pytest", "hypothesis", "setuptools"],
    "pandas": ["jinja2", "matplotlib", "pytest", "hypothesis"],
    "scipy": ["pytest", "hypothesis"],
    "scikit-learn": ["pytest"],
    "xgboost": ["pandas", "scikit-learn"],
    "jax": ["jax[cpu]", "absl-py"],
    "transformers": ["accelerate", "pillow", "protobuf", "sentencepiece"],
    "trl": ["peft", "pillow", "rich"],
    "diffusers": ["accelerate", "scipy", "sentencepiece", "transformers"],
    "torch": ["numpy"],
    "torchvision": [],
}
# These run on any recent torch, so they share one. torchvision brings the one that it was built for.
SHARE_TORCH = ("transformers", "trl", "diffusers")
# A release's wheels, and those that it pins, may be uploaded a little after its first file.
UPLOAD_MARGIN = timedelta(days=2)

# The outcome of each claim, and the reason for it.
Verdicts = dict[Claim, tuple[str, str]]


def claims_of(comparison: Comparison, census: Census) -> list[Claim]:
    """The weightiest first. Those refuted before have left the baseline, and are tried again."""
    weights: dict[Claim, float] = {}
    for change, group in facts.to_changes(comparison):
        if group[0].what in KINDS and not change.private:
            heaviness = weight.of(change.model_copy(update={"reach": census.share([change])}))
            for fact in group:
                weights |= dict.fromkeys(refuted.claims(comparison.version, fact), heaviness)
    earlier = sorted(c for c in refuted.read(comparison.package) if c.version == comparison.version)
    return list(dict.fromkeys([*sorted(weights, key=lambda claim: -weights[claim]), *earlier]))


def uv(*arguments: object) -> None:
    command = [sys.executable, "-m", "uv", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, text=True)


def install(package: str, version: str, released: datetime, folder: Path, torch: str) -> None:
    """Makes an environment of wheels as they were at the release."""
    uv("venv", "--clear", "--python", sys.executable, folder)
    command = ["pip", "install", "--python", folder, "--only-binary=:all:"]
    wanted = [f"{package}=={version}", *COMPANIONS[package]]
    wanted.append(f"--exclude-newer={released + UPLOAD_MARGIN:%F}")
    if package not in SHARE_TORCH:
        uv(*command, *wanted)
        return
    excluded = folder / "excluded.txt"
    excluded.write_text("torch\n", "utf-8")
    uv(*command, *wanted, "--excludes", excluded)
    uv(*command, torch)


def run_trial(python: Path, claims: list[Claim], seconds: float, bytecode: Path) -> Verdicts:
    """Tries the claims in order. After a crash, a new process goes on with the next claim."""
    deadline = time.monotonic() + seconds
    verdicts: Verdicts = {}
    while (left := claims[len(verdicts) :]) and time.monotonic() < deadline:
        with tempfile.TemporaryDirectory() as folder:
            asked, answered = Path(folder, "claims.json"), Path(folder, "verdicts.jsonl")
            asked.write_text(json.dumps([claim[1:] for claim in left]), "utf-8")
            answered.touch()
            script = Path(__file__).resolve().with_name("trial.py")
            try:
                subprocess.run(
                    [python, "-I", "-X", f"pycache_prefix={bytecode}", script, asked, answered],
                    cwd=folder,
                    env={"HOME": folder, "TMPDIR": folder, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=deadline - time.monotonic(),
                )
                interruption = "crash"
            except subprocess.TimeoutExpired:
                interruption = "out of time"
            answers = [tuple(json.loads(line)) for line in answered.read_text("utf-8").splitlines()]
        verdicts.update(zip(left, [*answers, (UNTRIED, interruption)], strict=False))
    return dict.fromkeys(claims, (UNTRIED, "out of time")) | verdicts


def try_version(package: str, claims: list[Claim], args: argparse.Namespace) -> Verdicts:
    """Empty if the version does not install. Verdicts are kept in the cache, so a run can be resumed."""
    version = claims[0].version
    saved = args.cache / f"{package}-{version}.json"
    if saved.exists():
        known = {Claim(*claim): tuple(verdict) for claim, verdict in json.loads(saved.read_bytes())}
        if known.keys() == set(claims):
            return known
    released = next(each.uploaded_at for each, _ in baseline.releases(package) if each.version == version)
    # Always at one path, so that the bytecode of shared dependencies is used again.
    folder = args.cache / "environment"
    try:
        install(package, version, released, folder, args.torch)
        verdicts = run_trial(folder / "bin" / "python", claims, args.seconds, args.cache / "bytecode")
    except subprocess.CalledProcessError as error:
        print(f"{package} {version} does not install here:\n{error.stderr}", file=sys.stderr)
        return {}
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    saved.write_text(json.dumps(list(verdicts.items())), "utf-8")
    return verdicts


def record(package: str, verdicts: Verdicts) -> None:
    """A refuted claim stays on the list until a trial confirms it."""
    listed = set(refuted.read(package))
    for claim, (outcome, _) in verdicts.items():
        if outcome == REFUTED:
            listed.add(claim)
        elif outcome == CONFIRMED:
            listed.discard(claim)
    refuted.write(package, listed)


def summary(verdicts: Verdicts) -> str:
    counts = Counter(outcome for outcome, _ in verdicts.values())
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in (CONFIRMED, REFUTED, UNTRIED))


def try_package(package: str, only: str, args: argparse.Namespace) -> None:
    census = Census(package)
    compared = [comparison for comparison in baseline.comparisons(package) if comparison.witness == "wheel"]
    compared.sort(key=lambda comparison: versions.sort_key(comparison.version), reverse=True)
    everything: Verdicts = {}
    with_claims = 0
    for comparison in compared:
        claims = claims_of(comparison, census)
        with_claims += bool(claims)
        if not claims or only not in ("", comparison.version):
            continue
        if verdicts := try_version(package, claims, args):
            print(f"  {package} {comparison.version}: {summary(verdicts)}", flush=True)
            everything |= verdicts
            record(package, verdicts)
        if (upheld := refuted.left_out(comparison)) != comparison:
            baseline.write_comparison(upheld)
    tried = len({claim.version for claim in everything})
    print(f"{package}, {tried} of {with_claims} versions: {summary(everything)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder for the environment and the verdicts")
    parser.add_argument("packages", nargs="*", default=list(COMPANIONS), metavar="PACKAGE[==VERSION]")
    parser.add_argument("--torch", default="torch", help="the requirement or wheel for packages that need it")
    parser.add_argument("--seconds", type=float, default=120, help="the time limit for each version")
    args = parser.parse_args()
    args.cache = args.cache.resolve()
    args.cache.mkdir(parents=True, exist_ok=True)
    for wanted in args.packages:
        package, _, version = wanted.partition("==")
        if package not in COMPANIONS:
            parser.error(f"{package} is not one of {', '.join(COMPANIONS)}")
        try_package(package, version, args)


if __name__ == "__main__":
    main()
