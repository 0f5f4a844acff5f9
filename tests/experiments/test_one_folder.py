"""Nothing outside an experiment's folder names it, but the table of experiments and the Snakefile with its rules."""

import re

import pytest
from lab import ROOT

from crosstest.experiments import EXPERIMENTS

PACKAGE = ROOT / "src" / "crosstest"
# The words that are an experiment's alone. Others, such as `pick` and `selection`, are plain English too.
WORDS = {
    "backprompting": "backprompt|trajector",
    "counterfeits": "counterfeit|specimen",
    "diagnostics": "diagnos",
    "pick": r"picks\.jsonl|picks_file",
    "theory": "theory",
}
# A column of task files, a public file of samples, a shipped study, a paper and a flag of Java's have such names too.
OTHER_THINGS = (
    r"counterfeit_rule|CounterfeitRule|counterfeit_humaneval\w+|counterfeit-code|paper or counterfeits"
    r"|The Counterfeit Conundrum|UnlockDiagnosticVMOptions"
)


def files_outside(name):
    allowed = {PACKAGE / "experiments" / "__init__.py", ROOT / "rules" / f"{name}.smk"}
    allowed.add(PACKAGE / "cli" / f"{name}.py")  # a command of the same name
    for path in (*PACKAGE.rglob("*"), *(ROOT / "rules").iterdir()):
        inside = PACKAGE / "experiments" / name in path.parents
        if path.suffix in (".py", ".smk", ".js", ".html", ".css", ".jinja") and path not in allowed and not inside:
            yield path


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.name)
def test_no_file_outside_its_folder_names_an_experiment(experiment):
    name = experiment.name
    patterns = [rf"experiments[./]{name}\b", *filter(None, [WORDS.get(name)])]
    if experiment.settings:
        patterns.append(rf"\bstudy\.{name}\b")
    naming = re.compile("|".join(patterns), re.IGNORECASE)
    found = [
        f"{path.relative_to(ROOT)}: {match[0]}"
        for path in files_outside(name)
        if (match := naming.search(re.sub(OTHER_THINGS, "", path.read_text("utf-8"))))
    ]
    assert found == []


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.name)
def test_what_an_experiment_declares_has_its_module(experiment):
    files = {path.name for path in experiment.folder.iterdir()}
    assert ("estimate.py" in files) == bool(experiment.requests)
    assert ("summary.py" in files) == bool(experiment.result)
    assert "show.py" in files or not experiment.show_option
    assert ("explorer.py" in files) == ("explorer.js" in files)
