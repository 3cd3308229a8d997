"""Makes heading anchors as GitHub does, and finds broken links in Markdown files as GitHub would show them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

_PARSER = MarkdownIt().enable("table")


class Anchors:
    """Gives the headings of one page their anchors, in order. A repeated heading gets `-1`, `-2` and so on."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def add(self, heading: str, separator: str = "-") -> str:
        anchor = first = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", separator)
        repeats = 0
        while anchor in self.taken:
            repeats += 1
            anchor = f"{first}-{repeats}"
        self.taken.add(anchor)
        return anchor


def find_broken_links(page: Path) -> list[str]:
    """Return the page's relative links whose file or heading does not exist."""
    return [link for link in _list_links(page) if not _resolves(link, page)]


def _list_links(page: Path) -> Iterator[str]:
    for block in _PARSER.parse(page.read_text(encoding="utf-8")):
        for token in block.children or ():
            if link := token.attrGet("href") or token.attrGet("src"):
                yield str(link)


def _resolves(link: str, page: Path) -> bool:
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return True
    target = page.parent / unquote(url.path) if url.path else page
    if url.fragment and target.suffix == ".md" and target.is_file():
        return unquote(url.fragment) in _list_anchors(target)
    return target.exists() and not url.path.startswith("/")


def _list_anchors(page: Path) -> set[str]:
    anchors, tokens = Anchors(), _PARSER.parse(page.read_text(encoding="utf-8"))
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            anchors.add(
                "".join(part.content for part in heading.children or () if part.type in ("text", "code_inline"))
            )
    return anchors.taken
