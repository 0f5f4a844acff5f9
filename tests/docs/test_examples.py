"""The manual's examples, run as they are written.

A comment on the line before a code block, which readers do not see, makes it part of its page's test:

    <!-- test: run -->          run it with Python or bash. A `text` block that comes next is what it must print.
    <!-- test: file NAME -->    write it to that file, for a later block
    <!-- test: by hand -->      as `run`, but only with --by-hand: it runs a whole workflow, or needs a download
    <!-- test: needs MODULE --> as `by hand`, and only where that module is installed

A page's blocks run in order in one empty folder, and its Python blocks share their names. With --by-hand they all run.
"""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from lab import ROOT

MARKED = re.compile(
    r"^<!-- test: (?P<how>run|by hand|file|needs) ?(?P<name>\S*) -->\n```(?P<language>\w*)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<printed>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
PAGES = sorted(page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if "<!-- test:" in page.read_text())


class Example(NamedTuple):
    how: str
    name: str
    language: str
    code: str
    printed: str | None


def examples(page):
    return [Example(**found.groupdict()) for found in MARKED.finditer(page.read_text())]


def runs():
    for page in PAGES:
        ways = {example.how for example in examples(page)}
        if "run" in ways:
            yield pytest.param(page, False, id=page.name)
        if ways & {"by hand", "needs"}:
            yield pytest.param(page, True, id=f"{page.name}-whole", marks=pytest.mark.by_hand)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_mark_has_its_block(page):
    assert len(examples(page)) == page.read_text().count("<!-- test:")
    for example in examples(page):
        if example.language == "python":
            compile(example.code, page.name, "exec")


@pytest.mark.parametrize(("page", "whole"), list(runs()))
def test_the_examples_run(page, whole, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "__main__"}
    for how, name, language, code, printed in examples(page):
        if how == "file":
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(code)
        elif how == "run" or (whole and (how == "by hand" or find_spec(name))):
            capfd.readouterr()
            if language == "python":
                exec(compile(code, page.name, "exec"), names)
            else:
                subprocess.run(["bash", "-e", "-c", code], check=True, stdin=subprocess.DEVNULL)
            assert printed is None or capfd.readouterr().out == printed
