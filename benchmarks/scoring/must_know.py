"""Looks for facts that a release's digest must not leave out, near its start."""

import json
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup

from scoring import services
from scoring.cases import Options, Result

_OPENING = 1500


def opening(site: Path, package: str, version: str) -> str:
    """Returns the start of a digest's title and visible text."""
    feed = site / "feeds" / package / "releases.json"
    if not feed.exists():
        return ""
    for item in json.loads(feed.read_bytes())["items"]:
        if item["id"].endswith(f":{package}:{version}"):
            text = BeautifulSoup(item["content_html"], "html.parser").get_text(" ")
            return " ".join(f"{item['title']} {text}".split())[:_OPENING]
    return ""


def fact_id(fact: dict) -> str:
    return f"{fact['package']} {fact['version']} {fact['any_of'][0]}"


def score(options: Options, default: str = "must-know.json") -> Iterator[Result]:
    facts = [fact for fact in options.load(default) if options.chooses(fact_id(fact))]
    with services.synced_data(options, {fact["package"] for fact in facts}) as data:
        for fact in facts:
            text = opening(data / "site", fact["package"], fact["version"])
            is_told = any(words.lower() in text.lower() for words in fact["any_of"])
            yield Result(fact_id(fact), is_told, "told" if is_told else "missed", fact["why"], [text])


def score_science(options: Options) -> Iterator[Result]:
    return score(options, "must-know-science.json")
