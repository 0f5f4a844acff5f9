"""What the docs and the source point to exists."""

import re

import pytest
from lab import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("config/*.md")])
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
# Upper case marks a placeholder, as in envs/images/NAME.toml.
PATH = re.compile(r"(?<![\w./-])(?:src|tests|benchmarks|rules|scripts|envs|config|docs|\.ci|\.github)/[\w./*-]*[\w*]")
PLACEHOLDER = re.compile(r"\b(?!README)[A-Z]{3,}\b")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, source):
    path, _, anchor = link.partition("#")
    target = source.parent / path if path else source
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []


@each_page
def test_the_paths_that_a_page_names_exist(page):
    paths = [path for path in PATH.findall(page.read_text()) if not PLACEHOLDER.search(path)]
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def test_the_pages_that_the_source_names_exist():
    sources = [*ROOT.glob("src/**/*.py"), *ROOT.glob("rules/*"), *ROOT.glob("config/**/*.yaml"), ROOT / "Snakefile"]
    links = {link for source in sources for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", source.read_text())}
    assert links
    assert [link for link in links if not leads_somewhere(link, ROOT / "README.md")] == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}
