"""Scores the classifier beside two baselines: python benchmarks/accuracy.py CORPUS

The pyupcheck column needs `pip install --no-deps pyupcheck==0.4.3`, and `--changelogs` needs uv.

Each bullet is labelled by the heading or marker that its maintainers gave it, and the classifier sees the
bullet alone. Every confidence counts, and the rules in `tracker/data/rules/` take no part. The effect of
PyTorch's declared breaks is scored against `torch_effects.tsv`, which is model-labelled.

The wording rules were written on the development projects, and on the notes of JAX, NumPy and the tracked
Hugging Face packages. Work on rules with `--development`, which leaves the held-out projects unseen.
"""

import argparse
import csv
import json
import re
import time
from collections import Counter
from pathlib import Path

import changelogs

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes

DEVELOPMENT = ["lightning", "stable-baselines3", "torch", "transformers", "vllm"]
HELD_OUT = ["kedro", "monai", "tensorflow", "xgboost"]
LABELS = ["breaking", "deprecation"]


def ours(text: str) -> str:
    bullet = "- " + text.replace("\n", "\n  ")
    kinds = [change.kind for change in classify_notes(bullet, "unknown", "0", Vocabulary())]
    return next((label for label in LABELS if label in kinds), "other")


def keywords(text: str) -> str:
    if re.search(r"\b(remov|delet|drop|renam|breaking|no longer)", text, re.I):
        return "breaking"
    return "deprecation" if "deprecat" in text.lower() else "other"


def pyupcheck(text: str) -> str:
    from depshift.changelog import parse_changelog_text

    kinds = {entry.kind for entry in parse_changelog_text(text, "0")}
    return "breaking" if kinds - {"deprecated"} else "deprecation" if kinds else "other"


def score(pairs: list[tuple[str, str]], label: str) -> tuple[int, int, int, float, float, float]:
    counts = Counter((truth == label, said == label) for truth, said in pairs)
    hit, false, missed = counts[True, True], counts[False, True], counts[True, False]
    f1 = 2 * hit / max(2 * hit + false + missed, 1)
    return hit, false, missed, hit / max(hit + false, 1), hit / max(hit + missed, 1), f1


def kinds_table(rows: list[dict[str, str]], groups: dict[str, list[str]]) -> None:
    methods = {"ours": ours, "keywords": keywords, "pyupcheck": pyupcheck}
    try:
        pyupcheck("")
    except ImportError:
        del methods["pyupcheck"]
    said = {name: [method(row["text"]) for row in rows] for name, method in methods.items()}
    for label in LABELS:
        heads = [label.title(), "Hits", "False", "Missed", "Precision", "Recall", "F1"]
        heads += [f"F1, {name}" for name in list(methods)[1:]]
        print("\n| " + " | ".join(heads) + " |\n|" + " --- |" * len(heads))
        for group, projects in groups.items():
            for name, chosen in [*((p, [p]) for p in projects), (f"**{group}**", projects)]:
                own, *others = (
                    score(
                        [(r["label"], s) for r, s in zip(rows, one, strict=True) if r["project"] in chosen],
                        label,
                    )
                    for one in said.values()
                )
                shares = [*own[3:], *(other[5] for other in others)]
                cells = [name, *map(str, own[:3]), *(f"{x:.2f}" if own[0] + own[2] else "–" for x in shares)]
                print("| " + " | ".join(cells) + " |")


def effects(releases: Path) -> None:
    with Path(__file__).with_name("torch_effects.tsv").open() as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    said = {
        (version, str(change.refs[0]) if change.refs else "-"): change.effect
        for version in {row["version"] for row in labels}
        for change in classify_notes(
            (releases / f"v{version}.md").read_text("utf-8"), "torch", version, Vocabulary("torch")
        )
        if change.kind == "breaking" and change.declared
    }
    wrong = [row for row in labels if said.get((row["version"], row["ref"])) != row["effect"]]
    numeric = [row for row in labels if row["numbers_change"] == "yes"]
    print(f"\nEffect: {len(labels) - len(wrong)} of {len(labels)} right")
    print(
        f"Changed results or gradients: {sum(r not in wrong for r in numeric)} of {len(numeric)} marked "
        "silent"
    )
    for row in wrong:
        print(
            f"  {row['version']} #{row['ref']}: {row['effect']}, not {said.get((row['version'], row['ref']))}"
        )


def speed(releases: Path) -> None:
    text = "".join((releases / f"v{v}.md").read_text("utf-8") for v in ("2.13.0", "2.10.0"))[:125_000]
    for times in (1, 10):
        start = time.perf_counter()
        classify_notes(text * times, "torch", "0", Vocabulary("torch"))
        print(f"{len(text) * times:,} characters: {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--development", action="store_true", help="leave the held-out projects unseen")
    parser.add_argument("--changelogs", type=Path, metavar="CACHE", help="also score changelogs.tsv")
    args = parser.parse_args()
    groups = {"development": DEVELOPMENT} | ({} if args.development else {"held out": HELD_OUT})
    rows = [json.loads(line) for line in (args.corpus / "labelled.jsonl").read_text("utf-8").splitlines()]
    kinds_table([row for row in rows if any(row["project"] in group for group in groups.values())], groups)
    if args.changelogs:
        rows = list(changelogs.rows(args.changelogs, list(groups)))
        names = {group: sorted({row["project"] for row in rows if row["group"] == group}) for group in groups}
        kinds_table(rows, names)
    releases = args.corpus / "github/pytorch/pytorch/releases"
    effects(releases)
    speed(releases)


if __name__ == "__main__":
    main()
