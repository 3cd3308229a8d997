"""MkDocs hooks. They add the API pages and the repository's root pages to the site, and keep GitHub's links working."""

import json
import posixpath
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, SubElement

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from docgen.api_pages import render_resources
from docgen.links import Anchors

ROOT_PAGES = ("CHANGELOG.md", "CONTRIBUTING.md")


def on_files(files: Files, config: MkDocsConfig) -> None:
    docs = Path(config.docs_dir)
    for name in ROOT_PAGES:
        files.append(File.generated(config, name, abs_src_path=str(docs.parent / name)))
    files.append(File.generated(config, "site.css", abs_src_path=str(Path(__file__).with_name("site.css"))))
    resources = render_resources(json.loads((docs / "openapi.json").read_text(encoding="utf-8")))
    for tag, text in resources.items():
        files.append(File.generated(config, f"endpoints/{tag}.md", content=text))
    config.nav = [*(config.nav or ()), {"API endpoints": [{tag: f"endpoints/{tag}.md"} for tag in resources]}]


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> None:
    """Configure the Markdown renderer for this page, which MkDocs renders next."""
    config.mdx_configs.setdefault("toc", {})["slugify"] = Anchors().add
    others = [one for one in config["markdown_extensions"] if not isinstance(one, _RepositoryLinks)]
    config["markdown_extensions"] = [*others, _RepositoryLinks(page.file.src_uri)]


class _RepositoryLinks(Extension, Treeprocessor):
    """Rewrites links that are relative to a page's place in the repository, to suit the page's place in the site."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self._site_folder = posixpath.dirname(page) or "."
        self._repository_folder = "." if page in ROOT_PAGES else f"docs/{self._site_folder}"

    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(self, "repository_links", 1)  # Just before MkDocs checks the links.

    def run(self, root: Element) -> None:
        for tag, attribute in (("a", "href"), ("img", "src")):
            for element in list(root.iter(tag)):
                self._rewrite(element, attribute)

    def _rewrite(self, element: Element, attribute: str) -> None:
        url = urlsplit(element.get(attribute, ""))
        if url.scheme or url.netloc or not url.path:
            return
        target = posixpath.normpath(posixpath.join(self._repository_folder, url.path))
        if target in ROOT_PAGES or target.startswith("docs/"):
            path = posixpath.relpath(target.removeprefix("docs/"), self._site_folder)
            element.set(attribute, url._replace(path=path).geturl())
        else:
            _show_as_path(element, target)


def _show_as_path(link: Element, path: str) -> None:
    """Replace a link to a source file, which the site does not have, with the link's text and the file's path."""
    link.tag, link.attrib = "span", {}
    if path not in "".join(link.itertext()):
        SubElement(link, "span").text = f" ({path})"
