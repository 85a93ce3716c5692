"""The notes on an HTML page, as Markdown."""

from urllib.parse import urldefrag, urljoin

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from tracker.errors import InputError


def to_markdown(page: bytes, url: str, selector: str) -> str:
    soup = BeautifulSoup(page, "html.parser")
    # Sphinx and MkDocs put a permalink sign after every heading.
    for extra in soup.select("script, style, nav, a.headerlink, a.hash-link"):
        extra.decompose()
    chosen = soup.select(selector)
    if not chosen:
        raise InputError(f"the selector '{selector}' matches nothing on {url}")
    for link in soup.select("a[href]"):
        link["href"] = urljoin(url, str(link["href"]))
        del link["title"]
    inside = set(map(id, chosen))
    outermost = [element for element in chosen if inside.isdisjoint(map(id, element.parents))]
    converter = MarkdownConverter(heading_style="atx", bullets="-", escape_underscores=False)
    try:
        return "\n\n".join(converter.convert_soup(element).strip() for element in outermost)
    except RecursionError as error:
        raise InputError(f"{url} is nested deeper than the limit for a page") from error


def links(page: bytes, url: str, selector: str) -> list[str]:
    found = [
        str(a["href"]) for a in BeautifulSoup(page, "html.parser").select(selector) if a.has_attr("href")
    ]
    if not found:
        raise InputError(f"the selector '{selector}' matches no link on {url}")
    return list(dict.fromkeys(urldefrag(urljoin(url, href)).url for href in found))
