"""Counts the facts that the digests tell early enough. docs/accuracy.md describes the method."""

import argparse
import json
from collections import Counter
from pathlib import Path

from bs4 import BeautifulSoup

SHARED = Path(__file__).resolve().parents[2] / "shared"
OPENING = 1500


def opening(site: Path, package: str, version: str) -> str:
    """The start of a digest's title and visible text."""
    items = json.loads((site / "feeds" / package / "releases.json").read_bytes())["items"]
    for item in items:
        if item["id"].endswith(f":{package}:{version}"):
            text = BeautifulSoup(item["content_html"], "html.parser").get_text(" ")
            return " ".join(f"{item['title']} {text}".split())[:OPENING]
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the site of a run on the corpus")
    parser.add_argument("--facts", type=Path, default=SHARED / "must-know.json")
    parser.add_argument("--misses", action="store_true", help="list what is not told")
    args = parser.parse_args()
    facts, told = json.loads(args.facts.read_text("utf-8")), Counter()
    for fact in facts:
        text = opening(args.site, fact["package"], fact["version"]).lower()
        is_told = any(words.lower() in text for words in fact["any_of"])
        told[fact["why"]] += is_told
        if args.misses and not is_told:
            print(fact["package"], fact["version"], fact["any_of"])
    for kind, count in sorted(Counter(fact["why"] for fact in facts).items()):
        print(kind, told[kind], count, sep="\t")
    print("all", told.total(), len(facts), sep="\t")


if __name__ == "__main__":
    main()
