"""Why selection works as well as it does: budget curves, signal to noise, calibration, test quality and aliasing."""

import zlib
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from crosstest.analysis.arrays import Flags
from crosstest.analysis.budgets import ladder, pass_by_programs, pass_by_suites
from crosstest.analysis.choices import usable
from crosstest.analysis.claims import judge
from crosstest.analysis.draws import Draws
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.quality import distinct_programs, suite_quality
from crosstest.analysis.scores import BINS, rank_correlations, reliability, signal_to_noise
from crosstest.analysis.selectors import FAMILIES, SELECTORS, formula_of
from crosstest.analysis.settings import Selection
from crosstest.analysis.statistics import (
    COUNT,
    SHARE,
    Effect,
    interval,
    paired_difference,
    ratio_effect,
    ratio_interval,
    share_interval,
)
from crosstest.experiments.diagnostics import tables as declared
from crosstest.experiments.diagnostics.ambiguity import ambiguity_rows
from crosstest.experiments.diagnostics.claims import MAXPASS_BEATS_MBR, SOFT_BEATS_HARD, SOFT_IS_STEADIER
from crosstest.records.claims import ClaimResult
from crosstest.records.pools import SamplePool
from crosstest.records.tables import Table
from crosstest.records.tasks import Pair, read_outlines
from crosstest.results.by_task import Key, TaskMeans, correct_programs, scored_matrices
from crosstest.results.claims import write_outcomes
from crosstest.results.selectors import on_task, selectors_of
from crosstest.results.tables import TableRows
from crosstest.system.progress import progress

_PAPER_PROGRAMS = 10  # claims are tested at this budget, and at the study's own


def diagnose(
    matrices: dict[Pair, Path], tasks: dict[str, Path], tables: dict[str, Path], claims: Path, selection: Selection
) -> None:
    rows, outcomes = TableRows(*declared.TABLES), list[ClaimResult]()
    selectors = selectors_of(selection)
    for (dataset, model), path in matrices.items():
        by_id = {task.task_id: task for task in read_outlines(tasks[dataset])}
        scored = list(scored_matrices(path))
        diagnosis = _Diagnosis((dataset, model), scored, usable(selectors, scored[0]) if scored else [], rows)
        with progress(f"Diagnosing {model} on {dataset}", len(scored)) as advance:
            for matrix in scored:
                with on_task(matrix.task_id):
                    diagnosis.measure(matrix, by_id[matrix.task_id].entry_point)
                advance(1)
        diagnosis.tabulate()
        for row in ambiguity_rows(by_id, scored):
            rows.add(declared.AMBIGUITY, dataset=dataset, model=model, **row)
        outcomes += diagnosis.outcomes()
    rows.write(tables)
    write_outcomes(claims, outcomes)


class _Diagnosis:
    """One model on one dataset. `measure` takes a matrix; `tabulate` and `outcomes` then summarise over tasks."""

    def __init__(self, pair: Pair, matrices: list[SamplePool], selectors: list[str], rows: TableRows) -> None:
        self.pair, self.selectors, self.rows, self.means = pair, selectors, rows, TaskMeans()
        tested = any(matrix.cases for matrix in matrices)
        self.counts = {
            "programs": ladder(max((len(matrix.programs) for matrix in matrices), default=0)),
            "suites": ladder(max(len(matrix.suites) for matrix in matrices)) if tested else [],
        }
        self.real = [name for name in selectors if tested and name not in ("random", "oracle")]
        self.families = [name for name in FAMILIES if {f"{name}_soft", f"{name}_hard"} <= set(self.real)]
        self.calibrated = [name for name in self.real if name.startswith(("maxpass", "mbr")) and name in SELECTORS]
        self.qualities: list[str] = []
        self.aliases: list[str] = []

    def measure(self, matrix: SamplePool, entry_point: str) -> None:
        evidence, correct = Evidence.from_matrix(matrix), correct_programs(matrix)
        everything = Draws(evidence)
        rates = suite_quality(matrix, everything, correct, entry_point)
        self.qualities = list(rates)
        values = dict(self._measure_budgets(matrix, evidence, correct))
        for name, rate in rates.items():
            values[name, "count"], values[name, "out_of"] = rate
        if matrix.cases:
            distinct = distinct_programs(matrix, everything)
            self.aliases = list(distinct)
            values |= {("aliasing", name): count for name, count in distinct.items()}
            values |= self._measure_snr(evidence, zlib.crc32(ascii((matrix.task_id, matrix.seed)).encode()))
            values |= self._measure_scores(everything, correct)
        self.means.add(matrix.task_id, values)

    def _measure_budgets(self, matrix: SamplePool, evidence: Evidence, correct: Flags) -> Iterator[tuple[Key, float]]:
        """A task is left out of a budget that it could fill only with its missing samples."""
        for varied, curves, present, missing in (
            ("programs", pass_by_programs, len(matrix.programs), matrix.missing_programs),
            ("suites", pass_by_suites, len(matrix.suites), matrix.missing_suites),
        ):
            if counts := [count for count in self.counts[varied] if count <= present or not missing]:
                for name, rates in curves(evidence, correct, self.selectors, counts).items():
                    yield from (((varied, count, name), rate) for count, rate in zip(counts, rates, strict=True))

    def _measure_snr(self, evidence: Evidence, seed: int) -> Iterator[tuple[Key, float]]:
        logs = {name: np.log2(snr) for name, snr in signal_to_noise(evidence, self.real, seed).items()}
        for family in self.families:
            logs[family] = logs[f"{family}_soft"] - logs[f"{family}_hard"]
            for name in (f"{family}_soft", f"{family}_hard"):  # a pair is measured on the same programs
                logs[name][np.isnan(logs[family])] = np.nan
        for name, values in logs.items():
            yield ("log_snr", name), np.nansum(values)
            yield ("measured", name), np.isfinite(values).sum()

    def _measure_scores(self, everything: Draws, correct: Flags) -> Iterator[tuple[Key, float]]:
        for name in self.real:
            scores = formula_of(name)(everything)[0]
            yield from zip((("spearman", name), ("kendall", name)), rank_correlations(scores, correct), strict=True)
            if name in self.calibrated and (len(correct) > 1 or name.startswith("maxpass")):
                yield ("brier", name), float(np.mean((scores - correct) ** 2))
                yield ("base_rate", name), float(correct.mean())
                yield from (
                    (("bin", name, *place), sums) for place, sums in np.ndenumerate(reliability(scores, correct))
                )

    def tabulate(self) -> None:
        self._tabulate_budgets()
        self._tabulate_signal()
        self._tabulate_calibration()
        self._tabulate_tests()

    def _add(self, table: Table, **values: object) -> None:
        self.rows.add(table, dataset=self.pair[0], model=self.pair[1], **values)

    def _tabulate_budgets(self) -> None:
        for varied, counts in self.counts.items():
            for count, name in product(counts, self.selectors):
                rate = share_interval(self.means[varied, count, name])
                self._add(declared.BUDGET, varied=varied, count=count, selector=name, pass_at_1=rate)
        for family, count in product(self.families, self.counts["programs"]):
            soft, hard = (self.means["programs", count, f"{family}_{kind}"] for kind in ("soft", "hard"))
            rates = {"soft": soft.mean(), "hard": hard.mean(), "difference": paired_difference(soft - hard)}
            self._add(declared.SOFT_HARD, family=family, programs=count, **rates)

    def _tabulate_signal(self) -> None:
        for name in (*self.real, *self.families):
            geometric_mean = np.exp2(self._log_snr(name)[:3])
            left_out = 1 - self.means["measured", name].sum() / self.means["aliasing", "programs"].sum()
            if name in self.families:
                self._add(declared.SNR_RATIO, family=name, ratio=geometric_mean, left_out=left_out)
            else:
                self._add(declared.SNR, selector=name, snr=geometric_mean, left_out=left_out)
        for name, method in product(self.real, ("spearman", "kendall")):
            mean = interval(self.means[method, name], (-1, 1))
            self._add(declared.RANK_CORRELATION, selector=name, method=method, correlation=mean, tasks=mean.tasks)

    def _log_snr(self, name: str) -> Effect:
        return ratio_effect(self.means["log_snr", name], self.means["measured", name])

    def _tabulate_calibration(self) -> None:
        for name in (name for name in self.calibrated if ("brier", name) in self.means):
            brier, base_rate = share_interval(self.means["brier", name]), self.means["base_rate", name].mean()
            self._add(declared.BRIER, selector=name, brier=brier, constant_brier=base_rate * (1 - base_rate))
            for place in range(BINS):
                programs, scores, right = (self.means["bin", name, place, part] for part in range(3))
                if total := programs.sum():
                    edges = {"bin_low": place / BINS, "bin_high": (place + 1) / BINS}
                    found = {"mean_score": scores.sum() / total, "accuracy": ratio_interval(right, programs)}
                    self._add(declared.CALIBRATION, selector=name, programs=total, **edges, **found)

    def _tabulate_tests(self) -> None:
        for name in self.qualities:
            within = COUNT if name == "cases_per_suite" else SHARE
            if (rate := ratio_effect(self.means[name, "count"], self.means[name, "out_of"], within)).tasks:
                self._add(declared.TEST_QUALITY, measure=name, value=rate)
        counts = {name: self.means["aliasing", name] for name in self.aliases}
        for name, by_task in counts.items():
            self._add(declared.ALIASING, measure=name, value=interval(by_task, COUNT))
        for task_id in self.means["aliasing", "programs"].index:
            self._add(declared.ALIASING_TASKS, task_id=task_id, **{name: counts[name][task_id] for name in counts})

    def outcomes(self) -> Iterator[ClaimResult]:
        counts = self.counts["programs"]
        rivals = [(SOFT_BEATS_HARD, name, f"{name}_soft", f"{name}_hard") for name in self.families]
        for kind in ("soft", "hard"):
            if {f"maxpass_{kind}", f"mbr_{kind}"} <= set(self.real):
                rivals.append((MAXPASS_BEATS_MBR, f"{kind} scores", f"maxpass_{kind}", f"mbr_{kind}"))
        for count in (count for count in counts if count > 1 and count in (_PAPER_PROGRAMS, counts[-1])):
            for hypothesis, subject, better, worse in rivals:
                lead = paired_difference(self.means["programs", count, better] - self.means["programs", count, worse])
                yield judge(hypothesis, *self.pair, lead, f"{subject} with {count} programs")
        for name in self.families:
            yield judge(SOFT_IS_STEADIER, *self.pair, self._log_snr(name), name)
