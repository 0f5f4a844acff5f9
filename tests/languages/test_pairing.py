"""The table that compares languages."""

import pandas as pd
import pytest

from crosstest.analysis.settings import Selection
from crosstest.experiments.selection.score import score
from crosstest.experiments.selection.tables import TABLES
from crosstest.records.cases import ScriptTest
from crosstest.records.cells import Matrix, Outcome
from crosstest.records.tasks import Task
from crosstest.records.views import write_view


def test_both_languages_are_scored_on_only_the_tasks_that_they_share(tmp_path):
    verdicts = {"cpp": {"a": "pf", "b": "ff", "d": "pp"}, "python": {"a": "pp", "b": "pf", "c": "ff"}}
    for name, tasks in verdicts.items():
        shared = {"prompt": "", "entry_point": "run", "test": ScriptTest(cases=[], count=0), "language": name}
        write_view(tmp_path / name, (Task(task_id=each, **shared) for each in tasks))
        empty = {"seed": 0, "programs": ["x", "y"], "cases": [], "suites": [], "verdicts": ["", ""]}
        outcomes = {"p": Outcome(verdict="passed"), "f": Outcome(verdict="failed")}
        write_view(
            tmp_path / f"{name}-matrices",
            (
                Matrix(task_id=each, outputs=[[], []], hidden=[outcomes[letter] for letter in letters], **empty)
                for each, letters in tasks.items()
            ),
        )
    score(
        matrices={(name, "m"): tmp_path / f"{name}-matrices" for name in verdicts},
        tasks={name: tmp_path / name for name in verdicts},
        tables={table.name: tmp_path / f"{table.name}.csv" for table in TABLES},
        own_scores=tmp_path / "own",
        selection=Selection(selectors=["random"]),
        baseline="m",
        points={},
    )
    [row] = pd.read_csv(tmp_path / "languages.csv").query("selector == 'random'").itertuples()
    assert (row.language, row.baseline_language, row.tasks) == ("cpp", "python", 2)
    assert (row.pass_at_1, row.baseline_pass_at_1, row.difference) == pytest.approx((0.25, 0.75, -0.5))
