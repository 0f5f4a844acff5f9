"""A finished study as data frames. docs/data.md lists their columns."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from crosstest.analysis.evidence import Evidence
from crosstest.errors import InputError, suggest
from crosstest.reading.opening import read_study
from crosstest.records.cells import Verdict
from crosstest.records.pools import SamplePool
from crosstest.records.tasks import Pair, read_outlines
from crosstest.records.views import read_view
from crosstest.results.by_task import TaskMeans, add_pass_at_k
from crosstest.results.folder import Folder
from crosstest.results.selectors import StoredScores
from crosstest.results.tables import read_table

_PLACE = ["dataset", "model", "task_id", "seed"]
_VERDICTS = np.zeros(256, dtype=np.int8)
_VERDICTS[[ord(verdict[0]) for verdict in Verdict]] = range(len(Verdict))


class Results:
    """What `crosstest.load` returns. It reads files, and runs neither programs nor the study's own selectors."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.study = folder, read_study(folder)

    def __repr__(self) -> str:
        return f"<Results of {self.study.name}: {', '.join(self.study.models)} on {', '.join(self.study.datasets)}>"

    def table(self, name: str) -> pd.DataFrame:
        """One of the CSV files in `tables/`."""
        known = sorted(path.stem for path in self.folder.table("any").parent.glob("*.csv"))
        if name not in known:
            raise InputError(f"The study has no table {name!r}. {suggest(name, known)}")
        return read_table(self.folder.table(name))

    def programs(self) -> pd.DataFrame:
        """A row for each sampled program, with its result on the hidden test."""
        names = [
            "program",
            "solution",
            "passed",
            "verdict",
            "message",
            "base_passed",
            "extra_share",
            "logprob",
            "official",
        ]
        rows = [
            (
                *(*pair, matrix.task_id, matrix.seed, row, code),
                *(outcome.passed, outcome.verdict.value, outcome.message, outcome.base_passed, outcome.extra_share),
                matrix.logprobs[row] if matrix.logprobs else None,
                outcome.official,
            )
            for pair, matrix in self._all()
            for row, (code, outcome) in enumerate(zip(matrix.programs, matrix.hidden, strict=True))
        ]
        kinds: dict[str, Any] = {
            "base_passed": "boolean",
            "extra_share": float,
            "logprob": float,
            "official": "boolean",
        }
        return pd.DataFrame(rows, columns=[*_PLACE, *names]).astype(kinds)

    def cases(self) -> pd.DataFrame:
        """A row for each distinct generated case, and for each public example."""
        rows = []
        for pair, matrix in self._all():
            place = (*pair, matrix.task_id, matrix.seed)
            for column, case in enumerate(matrix.case_texts):
                suites = [number for number, suite in enumerate(matrix.suites) for each in suite if each == column]
                valid = matrix.reference[column] == "p" if matrix.reference else None
                rows.append((*place, column, case, suites, column in matrix.public, valid))
        names = ["case", "source", "suites", "public", "reference_passes"]
        return pd.DataFrame(rows, columns=[*_PLACE, *names]).astype({"reference_passes": "boolean"})

    def cells(self) -> pd.DataFrame:
        """A row for each program on each case. Within a case, equal `output` numbers are equal outputs."""
        every = list(self._all())
        places = pd.DataFrame([(*pair, each.task_id, each.seed) for pair, each in every], columns=_PLACE)
        shapes = [(len(each.programs), len(each.cases)) for _, each in every]
        sizes = [rows * columns for rows, columns in shapes]
        table = places.astype(dict.fromkeys(_PLACE[:3], "category")).loc[places.index.repeat(sizes)]
        indices = np.concatenate([np.empty((2, 0)), *(np.indices(shape).reshape(2, -1) for shape in shapes)], axis=1)
        letters = np.frombuffer("".join(row for _, each in every for row in each.verdicts).encode(), dtype=np.uint8)
        outputs = np.concatenate([[], *(np.ravel(each.outputs) for _, each in every)]).astype(np.int32)
        return table.reset_index(drop=True).assign(
            program=indices[0].astype(np.int32),
            case=indices[1].astype(np.int32),
            verdict=pd.Categorical.from_codes(_VERDICTS[letters], pd.Index([each.value for each in Verdict])),
            passed=letters == ord("p"),
            output=pd.arrays.IntegerArray(outputs, outputs == 0),
            returned=pd.Categorical([text or None for _, each in every for text in _returned(each)]),
        )

    def per_task(self) -> pd.DataFrame:
        """A row for each task, selector and k, with the task's own columns. Its means are the table `selection`."""
        scores, parts = StoredScores(self.folder, self.study.selection), []
        for pair, matrices in self._matrices.items():
            means, selectors = TaskMeans(), dict[str, None]()
            most = max((len(matrix.programs) for matrix in matrices), default=0)
            ks = [k for k in sorted(self.study.selection.k) if k <= most]
            for matrix in matrices:
                add_pass_at_k(means, matrix, found := scores.of(pair, matrix), ks)
                selectors |= dict.fromkeys(found)
            columns = {task.task_id: task.columns for task in read_outlines(self.folder.tasks(pair[0]))}
            for name, k in ((name, k) for name in selectors for k in ks):
                for task_id, value in means[name, k].items():
                    row = dict(zip(_PLACE, (*pair, task_id), strict=False), selector=name, k=k, pass_at_k=value)
                    parts.append(row | {key: each for key, each in columns[str(task_id)].items() if key not in row})
        return pd.DataFrame(parts) if parts else pd.DataFrame(columns=[*_PLACE[:3], "selector", "k", "pass_at_k"])

    def rounds(self) -> pd.DataFrame:
        """A row for each round of feedback on each task, with its program's result on the hidden test."""
        parts = self.study.parts("frames")
        rows = [row for part, settings in parts for row in part.rounds(self.study, settings, self.folder)]
        arm = ["feedback", "order", "memory", "strategy"]
        return pd.DataFrame(
            rows, columns=[*_PLACE, *arm, "round", "solution", "passed", "verdict", "message", "tokens"]
        )

    def evidence(self, dataset: str, model: str, task_id: str, seed: int | None = None) -> Evidence:
        """What the selectors saw of one task. By default it is for the first seed that the task has programs of."""
        for noun, name, known in (("dataset", dataset, self.study.datasets), ("model", model, self.study.models)):
            if name not in known:
                raise InputError(f"The study has no {noun} {name!r}. {suggest(name, known)}")
        matrices = self._matrices.get((dataset, model), [])
        seeds = [matrix.seed for matrix in matrices if matrix.task_id == str(task_id)]
        if seed is None:
            seed = next((each for each in (*self.study.seeds, *seeds) if each in seeds), self.study.seeds[0])
        for matrix in matrices:
            if (matrix.task_id, matrix.seed) == (str(task_id), seed):
                return Evidence.from_matrix(matrix)
        ids = dict.fromkeys(matrix.task_id for matrix in matrices)
        remedy = f"The seeds are {seeds}." if seeds else suggest(str(task_id), ids)
        raise InputError(f"{model} on {dataset} has no programs for {task_id!r} with seed {seed}. {remedy}")

    @cached_property
    def _matrices(self) -> dict[Pair, list[SamplePool]]:
        return {pair: list(read_view(self.folder.matrices(*pair), SamplePool)) for pair in self.study.pairs}

    def _all(self) -> Iterator[tuple[Pair, SamplePool]]:
        return ((pair, matrix) for pair, matrices in self._matrices.items() for matrix in matrices)


def _returned(matrix: SamplePool) -> list[str]:
    """Row by row. The first release did not keep them."""
    texts = [matrix.remarks[place][0] for row in matrix.remarked for place in row]
    return texts or [""] * (len(matrix.programs) * len(matrix.cases))
