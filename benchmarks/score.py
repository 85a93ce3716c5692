"""Scores the tracker on a set of cases. It prints one line a case, so that two runs can be diffed.

python benchmarks/score.py upgrades --only 'trl-' --details

Each module in `scoring/` gives its set's method, and docs/accuracy.md has the results. `--cases` takes
another file of the same form, and `--at-least N` exits with 1 if fewer pass, as CI uses it.

pip fetches wheels into the user's cache folder or `--wheels`, and they are served on loopback: about 11 GB
for `upgrades`, `ty-alone` and `fixes`. A later run uses them again, with the sources, database and
environments in `--data`. `migrations` needs git and GitHub. Without the corpus in `../shared`, the sets that
need it stop, and the others miss what only the notes tell. `--synced DATA` spares them a run of their own.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from platformdirs import user_cache_path
from scoring import behaviour, fixes, migrations, must_know, ranges, upgrades, working_code
from scoring.cases import Options

SETS = {
    "upgrades": upgrades.score,
    "ty-alone": upgrades.score_ty_alone,
    "fixes": fixes.score,
    "working-code": working_code.score,
    "behaviour": behaviour.score_compare,
    "behaviour-check": behaviour.score_check,
    "behaviour-exit-status": behaviour.score_exit_status,
    "migrations": migrations.score,
    "must-know": must_know.score,
    "must-know-science": must_know.score_science,
    "ranges": ranges.score,
}
CACHE = user_cache_path("ml-release-tracker-benchmarks")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", choices=SETS, default="upgrades")
    parser.add_argument("--only", default="", help="a regular expression that chooses cases by id")
    parser.add_argument("--cases", type=Path, help="another file of cases, in the set's format")
    parser.add_argument("--wheels", type=Path, default=CACHE / "wheels", help="where wheels are kept")
    parser.add_argument("--data", type=Path, default=CACHE / "data", help="what later runs may use again")
    parser.add_argument("--synced", type=Path, help="the data folder of a run on the corpus, to spare one")
    parser.add_argument("--details", action="store_true", help="also print what the tracker reported")
    parser.add_argument("--at-least", type=int, default=0, metavar="N", help="exit with 1 if fewer pass")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    options = Options(args.only, args.cases, args.wheels.resolve(), args.data.resolve(), args.synced)
    passed: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for result in SETS[args.set](options):
        print(result.id, result.summary, sep="\t", flush=True)
        if args.details:
            for line in result.details:
                print(f"    {line}")
        passed[result.group] += result.passed
        total[result.group] += 1
    if not total:
        sys.exit(f"No case of {args.set} matches {args.only!r}.")
    print()
    for group in sorted(total.keys() - {""}):
        print(f"{group}\t{passed[group]} of {total[group]}")
    print(f"all\t{passed.total()} of {total.total()}")
    if passed.total() < args.at_least:
        sys.exit(f"{args.set}: {passed.total()} cases pass, and {args.at_least} should.")


if __name__ == "__main__":
    main()
