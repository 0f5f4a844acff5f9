"""Made-up study folders: the scoring stages read only views, so nothing is executed."""

import pytest

from crosstest.experiments.backprompting.records import Round, Trajectory
from crosstest.experiments.backprompting.settings import Arm
from crosstest.experiments.backprompting.views import trajectories_file
from crosstest.records.cells import Matrix, Outcome
from crosstest.records.replies import Reply, Sample
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder
from crosstest.results.tables import read_table


class MadeUp:
    def __init__(self, root):
        self.folder = Folder(root)

    @staticmethod
    def matrix(task_id, verdicts, correct, suites=None, outputs=None, seed=0, **fields):
        """`verdicts` is a string of letters a program. By default each case is a suite, and outputs follow verdicts."""
        cases = range(len(verdicts[0]))
        defaults = {
            "programs": [f"program {i}" for i in range(len(verdicts))],
            "cases": [f"assert f({case})" for case in cases],
            "suites": [[case] for case in cases] if suites is None else suites,
            "outputs": outputs or [["epf".index(letter) for letter in row] for row in verdicts],
            "hidden": [Outcome(verdict="passed" if right else "failed") for right in correct],
        }
        return Matrix(task_id=str(task_id), seed=seed, verdicts=verdicts, **defaults | fields)

    @staticmethod
    def trajectory(matrix, tokens=100, **arm):
        one = Round(program_reply="", suite_reply="", feedback="", memory="", tokens=tokens)
        return Trajectory(arm=Arm(**arm), rounds=[one] * len(matrix.programs), matrix=matrix)

    def write(self, matrices, trajectories=(), dataset="d", model="m", task=lambda task_id: {}):
        """Every sampled reply costs 10 prompt tokens and 15 of its own."""
        ids = dict.fromkeys(m.task_id for m in [*matrices, *(t.matrix for t in trajectories)])
        tasks = [Task(**{"task_id": i, "prompt": "", "entry_point": "f", "test": i} | task(i)) for i in ids]
        reply = Reply(text="", prompt_tokens=10, reply_tokens=15)
        samples = [
            Sample(task_id=m.task_id, kind=kind, seed=m.seed, index=index, form="reply", reply=reply)
            for m in matrices
            for kind, items in (("program", m.programs), ("suite", m.suites))
            for index in range(len(items))
        ]
        write_view(self.folder.tasks(dataset), tasks)
        write_view(self.folder.replies(dataset, model), samples)
        write_view(self.folder.matrices(dataset, model), matrices)
        write_view(trajectories_file(self.folder, dataset, model), trajectories)
        return dataset, model

    def table(self, name, **where):
        table = read_table(self.folder.table(name))
        for column, value in where.items():
            table = table[table[column] == value]
        return table

    def claim(self, stage, *words):
        """The one claim whose text holds all these."""
        claims = read_table(self.folder.claims(stage)).itertuples()
        (found,) = (row for row in claims if all(word in row.claim for word in words))
        return found


@pytest.fixture
def study(tmp_path):
    return MadeUp(tmp_path)
