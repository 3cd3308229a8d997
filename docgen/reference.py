"""Lists the generated pages that are committed. Django must be set up before this module is imported."""

from pathlib import Path

from docgen import DOCS
from docgen.pages import commands, events, limits, settings, statuses

_PAGES = {
    "commands": commands.render,
    "events": events.render,
    "limits": limits.render,
    "settings": settings.render,
    "statuses": statuses.render,
}


def render_pages() -> dict[Path, str]:
    notice = "<!-- `./dev docs` writes this page from docgen/pages/{}.py. Do not edit it. -->\n\n"
    return {DOCS / "reference" / f"{name}.md": notice.format(name) + render() for name, render in _PAGES.items()}
