"""The manual's links work as plain Markdown, and the manual builds into a searchable site."""

import json
import re
import subprocess
import sys

import pytest
import yaml
from markdown import markdown
from markdown_it import MarkdownIt

from docgen import DOCS, ROOT
from docgen.links import find_broken_links
from docgen.markup import format_table

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def build(config, site):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--config-file", config, "--site-dir", site]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(ROOT / "mkdocs.yml", tmp_path_factory.mktemp("site"))


def test_search_finds_api_fields_events_and_the_changelog(site):
    entries = json.loads((site / "search/search_index.json").read_text())["docs"]
    texts = {entry["location"]: entry["text"] for entry in entries}
    run = json.loads((DOCS / "openapi.json").read_text())["components"]["schemas"]["Run"]
    description = re.sub("<.*?>", "", markdown(run["properties"]["stop_detail"]["description"]))
    assert description in re.sub("<.*?>", "", texts["endpoints/runs/#run"])
    assert "tool_call.denied" in texts["reference/events/#tool-calls"]
    assert "CHANGELOG/" in texts


def test_the_site_loads_nothing_from_another_host(site):
    loaded = re.compile(r"""<(?:script|link|img)\b[^>]*\b(?:src|href)=["']?((?:https?:)?//[^"' >]+)""")
    assert {url for page in site.rglob("*.html") for url in loaded.findall(page.read_text())} == set()


def test_links_and_anchors_that_work_on_github_work_in_the_site(tmp_path):
    (tmp_path / "docs/guides").mkdir(parents=True)
    (tmp_path / "docs/openapi.json").write_text('{"paths": {}}')
    (tmp_path / "CONTRIBUTING.md").write_text("# Contributing")
    (tmp_path / "CHANGELOG.md").write_text("## Fixed\n## Fixed\n[Guide](docs/guides/a.md#use---yes--max_steps)")
    guide = "## Use `--yes` & max_steps\n[Log](../../CHANGELOG.md#fixed-1) [Gate](../../retinue/gate.py)"
    (tmp_path / "docs/guides/a.md").write_text(guide)
    config = {"INHERIT": str(ROOT / "mkdocs.yml"), "hooks": [str(ROOT / "docgen/site_hooks.py")]}
    config["nav"] = ["guides/a.md", "CHANGELOG.md", "CONTRIBUTING.md"]
    (tmp_path / "mkdocs.yml").write_text(yaml.safe_dump(config))

    page = (build(tmp_path / "mkdocs.yml", tmp_path / "site") / "guides/a/index.html").read_text()

    assert 'href="../../CHANGELOG/#fixed-1"' in page
    assert "Gate (retinue/gate.py)" in re.sub("<.*?>", "", page)


def test_every_relative_link_and_anchor_resolves():
    assert [f"{page.relative_to(ROOT)}: {link}" for page in PAGES for link in find_broken_links(page)] == []


def test_the_link_check_finds_missing_files_and_headings(tmp_path):
    (tmp_path / "other.md").write_text("# The `run_id`, again\n# Twice\n# Twice\n```sh\n# Comment\n```")
    good = ["other.md", "other.md#the-run_id-again", "other.md#twice-1", "#here", "https://example.com/gone.md"]
    bad = ["gone.md", "other.md#twice-2", "other.md#comment", "#twice", "/etc"]
    links = " ".join(f"[link]({link})" for link in good + bad)
    (tmp_path / "page.md").write_text(f"# Here\n{links} `[code](no.md)` ![image](gone.png)")
    assert find_broken_links(tmp_path / "page.md") == [*bad, "gone.png"]


def test_every_page_that_the_source_names_exists():
    folders = [ROOT / name for name in ("retinue", "benchmarks", "docgen", "examples", "tests")]
    suffixes = {".py", ".sql", ".html", ".js", ".yaml", ".sh", ".md"}
    sources = [path for folder in folders for path in folder.rglob("*") if path.suffix in suffixes]
    sources = [path for path in sources if not {".venv", "node_modules"} & set(path.relative_to(ROOT).parts)]
    sources = [path for path in sources if path != ROOT / "tests/docs/test_site.py"]  # Its examples name other pages.
    sources += [ROOT / name for name in ("docker-compose.yml", "Dockerfile", "dev", ".ci/run", "pyproject.toml")]
    named = [(path, name) for path in sources for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", path.read_text())]
    assert named
    assert {f"{path.relative_to(ROOT)}: {name}" for path, name in named if not (ROOT / name).exists()} == set()


def test_every_page_is_in_the_navigation():
    listed = re.findall(r"[\w/-]+\.md", json.dumps(yaml.safe_load((ROOT / "mkdocs.yml").read_text())["nav"]))
    assert {page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")} - set(listed) == set()


@pytest.mark.parametrize(
    "render", [MarkdownIt().enable("table").render, lambda text: markdown(text, extensions=["tables"])]
)
def test_text_in_a_table_stays_text(render):
    page = render(format_table(["Text", "Next"], [["<script>a | b</script> `x || y < z`\n`<id>`", "last"]]))
    text, last = re.findall("<td>(.*?)</td>", page.replace("&#124;", "|").replace("&#60;", "&lt;"))
    assert text == "&lt;script&gt;a | b&lt;/script&gt; <code>x || y &lt; z</code> <code>&lt;id&gt;</code>"
    assert last == "last"
