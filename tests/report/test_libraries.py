from crosstest.display.notes import library_notes
from crosstest.records.cells import Matrix, Outcome, Verdict
from crosstest.report.cautions import LibraryCaution
from crosstest.report.libraries import MissingLibraries

RUNS = [
    ("import numpy\nimport pandas\nimport sklearn", "pandas"),
    ("def f():\n    import pandas", "pandas"),
    ("__import__('yaml')", "yaml"),
    ("import scipy.magic", "scipy.magic"),
    ("from solution import f", "solution"),
]


def test_programs_that_chose_a_missing_library_are_counted_with_the_line_that_adds_it():
    hidden = [Outcome(verdict=Verdict.ERROR, message=f"ModuleNotFoundError: No module named '{m}'") for _, m in RUNS]
    programs = [program for program, _ in RUNS]
    counts = MissingLibraries()
    assert not list(counts.rows([]))
    counts.add(
        Matrix(task_id="t", seed=0, programs=programs, hidden=hidden, cases=[], suites=[], verdicts=[], outputs=[])
    )
    [row] = counts.rows(["six>=1"])
    setting = 'packages: ["six>=1", "pandas", "pyyaml", "scikit-learn"]'
    assert row == {"programs": 5, "failed": 3, "libraries": "pandas (2), yaml (1)", "setting": setting}
    sentence = LibraryCaution(row | {"dataset": "mine", "model": "m"}).sentence()
    assert sentence.startswith("3 of 5 programs of m on mine failed")
    assert """--set 'datasets.mine.packages=["six>=1", "pandas", "pyyaml", "scikit-learn"]'""" in sentence
    [note] = library_notes([row | {"dataset": "mine", "model": "m"}])
    assert note.endswith("count as wrong: 3 of 5 of m on mine.")


def test_only_the_commonest_libraries_are_named():
    modules = [*(f"made_up_{n}" for n in range(50)), "pandas", "pandas"]
    hidden = [Outcome(verdict=Verdict.ERROR, message=f"ModuleNotFoundError: No module named '{m}'") for m in modules]
    programs, counts = [f"import {module}" for module in modules], MissingLibraries()
    counts.add(
        Matrix(task_id="t", seed=0, programs=programs, hidden=hidden, cases=[], suites=[], verdicts=[], outputs=[])
    )
    [row] = counts.rows([])
    assert row["failed"] == 52
    assert row["libraries"].startswith("pandas (2), made_up_0 (1)") and row["libraries"].endswith(" and 45 more")
    assert "pandas" in row["setting"] and row["setting"].count("made_up") == 5
