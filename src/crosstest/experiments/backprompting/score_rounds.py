"""The results of backprompting, beside independent sampling."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crosstest.analysis.ambiguity import ESTIMATORS
from crosstest.analysis.claims import judge
from crosstest.analysis.settings import Selection
from crosstest.analysis.statistics import correlation_interval, interval, paired_difference, share_interval
from crosstest.experiments.backprompting.claims import GAIN_FOLLOWS_TESTS, ORACLE_BEATS_SAMPLING, ORACLE_BEATS_SELF
from crosstest.experiments.backprompting.curves import SAMPLING, ArmName, Curves
from crosstest.experiments.backprompting.example_gains import compare_examples
from crosstest.experiments.backprompting.tables import ACCURACY, DELTA, GAIN, REGRET, SCORES, TABLES
from crosstest.records.claims import ClaimResult
from crosstest.records.tasks import Pair
from crosstest.results.by_task import ByTask
from crosstest.results.claims import write_outcomes
from crosstest.results.selectors import selectors_of
from crosstest.results.tables import TableRows
from crosstest.system.progress import progress

_ACCURACIES = ("true_accuracy", "self_test_accuracy", "reference_passes_case")


def score_rounds(
    trajectories: dict[Pair, Path],
    matrices: dict[Pair, Path],
    replies: dict[Pair, Path],
    tasks: dict[str, Path],
    tables: dict[str, Path],
    claims: Path,
    selection: Selection,
) -> None:
    rows, outcomes, selectors = TableRows(*TABLES), list[ClaimResult](), selectors_of(selection)
    shown = ["last", *selectors] if selection.selectors is None or "last" in selection.selectors else selectors
    with progress("Scoring backprompting", len(trajectories)) as advance:
        for model in dict.fromkeys(model for _, model in trajectories):  # one model's values are held at a time
            studied = []
            for pair in (pair for pair in trajectories if pair[1] == model):
                if (curves := Curves(pair, trajectories[pair], matrices[pair], replies[pair], selectors)).rounds:
                    for arm, rounds in (curves.rounds | {SAMPLING: _samples_to_match(curves)}).items():
                        for round_ in range(1, rounds + 1):
                            _tabulate(rows, curves, arm, round_, shown)
                    outcomes += _outcomes(curves)
                    studied.append(curves)
                advance(1)
            outcomes += compare_examples(tasks, studied, rows)
    rows.write(tables)
    write_outcomes(claims, outcomes)


def _samples_to_match(curves: Curves) -> int:
    """Enough of the samples to match every arm's rounds and its tokens."""
    tokens = max(curves[arm, rounds, "tokens"].mean() for arm, rounds in curves.rounds.items())
    enough = int(np.searchsorted(curves.spending("tokens"), tokens)) + 1
    return min(curves.samples, max(enough, *curves.rounds.values()))


def _tabulate(rows: TableRows, curves: Curves, arm: ArmName, round_: int, selectors: list[str]) -> None:
    place = {"dataset": curves.pair[0], "model": curves.pair[1], **arm._asdict(), "round": round_}
    tokens = curves[arm, round_, "tokens"].mean()
    for name in (name for name in selectors if (arm, round_, name) in curves):
        rates = curves[arm, round_, name]
        rows.add(SCORES, **place, selector=name, pass_at_1=share_interval(rates), tokens=tokens)
        if arm != SAMPLING:
            for matched, samples in _equal_budgets(curves, arm, round_, name):
                rival = _sampling(curves, samples, "random" if name == "last" else name)
                gains = (rates - rival).dropna()  # missing replies can leave a task with only one of the two
                if len(gains):
                    scores = {"pass_at_1": rates[gains.index].mean(), "sampling": rival[gains.index].mean()}
                    gain = paired_difference(gains)
                    test = {"gain": gain, "tasks": gain.tasks, "p_value": gain.p_value}
                    rows.add(GAIN, **place, selector=name, matched=matched, samples=samples, **scores, **test)
    if (arm, round_, "regret") in curves:
        rows.add(REGRET, **place, regret=interval(curves[arm, round_, "regret"], (0, round_)))
    for name in (name for name in _ACCURACIES if (arm, round_, name) in curves):
        rows.add(ACCURACY, **place, measure=name, value=share_interval(curves[arm, round_, name]))
    for name in (name for name in ESTIMATORS if (arm, round_, name) in curves):
        rows.add(DELTA, **place, estimator=name, delta=share_interval(curves[arm, round_, name]))


def _equal_budgets(curves: Curves, arm: ArmName, round_: int, selector: str) -> Iterator[tuple[str, float]]:
    """The samples that match the arm's rounds, and its tokens. Sampling may have too few to match either."""
    if not curves.samples:
        return
    # A program picked at random is as good however many were sampled.
    flat = selector in ("last", "random")
    if round_ <= curves.samples or flat:
        yield "rounds", min(round_, curves.samples)
    # An oracle arm writes no suites, so its rival is not charged for any.
    spent = curves.spending("program_tokens" if arm.feedback == "oracle" else "tokens")
    budget = curves[arm, round_, "tokens"].mean()
    if budget and spent[0] and (budget <= spent[-1] or flat):  # a server may count no tokens
        yield "tokens", float(np.interp(budget, spent, range(1, curves.samples + 1)))


def _sampling(curves: Curves, samples: float, selector: str) -> ByTask:
    """Sampling's pass@1. 2.25 samples means 2 three times in four, and 3 otherwise."""
    fewer, more = (curves[SAMPLING, int(count), selector] for count in (np.floor(samples), np.ceil(samples)))
    return fewer + samples % 1 * (more - fewer)


def _outcomes(curves: Curves) -> Iterator[ClaimResult]:
    """Each is about the last round's program, with the arms of one kind of feedback averaged."""
    oracle, own = curves.arms("oracle"), curves.arms("self")
    if oracle:
        gain = paired_difference(curves.pooled("oracle", "gain"))
        yield judge(ORACLE_BEATS_SAMPLING, *curves.pair, gain)
    if oracle and own:
        lead = paired_difference(curves.pooled("oracle", "last") - curves.pooled("self", "last"))
        yield judge(ORACLE_BEATS_SELF, *curves.pair, lead)
    if own:
        trend = correlation_interval(*curves.test_quality().align(curves.pooled("self", "gain")))
        yield judge(GAIN_FOLLOWS_TESTS, *curves.pair, trend)
