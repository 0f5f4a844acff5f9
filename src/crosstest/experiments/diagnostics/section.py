"""The report's section on diagnostics."""

import pandas as pd

from crosstest.display.listings import Listing
from crosstest.display.sections import Plot, ReportSection, has_cases, if_several, where
from crosstest.experiments.diagnostics import figures as diagnostics
from crosstest.experiments.diagnostics import tables


def _without_leftover(table: pd.DataFrame) -> pd.DataFrame:
    """A last count that is only just past the one before would lie on top of it, and only put a hook in the line."""
    counts = table.groupby(["dataset", "model"])["count"]
    before = counts.transform(lambda each: each[each < each.max()].max())
    return table[~((table["count"] > before) & (table["count"] < 1.3 * before))]


def _budget(varied: str) -> Plot:
    other = "suites" if varied == "programs" else "programs"
    return Plot(
        f"budget_{varied}",
        f"pass@1 against the number of {varied}",
        f"Each point is the mean over disjoint blocks of that many {varied}, with all the {other}. Empty suites count. "
        f"A flat line means that more {varied} buy nothing. Soft selectors are solid and hard ones dashed, and "
        "`oracle` may lie above the frame. The table has the intervals.",
        tables.BUDGET,
        lambda table: if_several(_without_leftover(where("pass_at_1", varied=varied)(table)), "count"),
        diagnostics.budget,
    )


DIAGNOSTICS = ReportSection(
    "diagnostics",
    "Diagnostics",
    "Why the selectors do as they do: what more samples buy, how good the tests are, and how steady the scores.",
    (
        Plot(
            "soft_hard",
            "Soft against hard",
            "Above zero, a family's soft selector beats its hard one. Bars are paired 95% intervals, so one that "
            "crosses zero leaves the matter open.",
            tables.SOFT_HARD,
            where("difference"),
            diagnostics.soft_hard,
        ),
        Listing(tables.SOFT_HARD, keys=("programs",)),
        _budget("programs"),
        _budget("suites"),
        Listing(tables.BUDGET, higher_is_better=True),
        Plot(
            "test_quality",
            "The quality of the generated tests",
            "A case that the reference fails is itself wrong. Suites can tell programs apart only if correct ones "
            "pass them more often than wrong ones.",
            tables.TEST_QUALITY,
            where("value", measure=tuple(diagnostics.QUALITIES)),
            diagnostics.suite_quality,
        ),
        Listing(tables.TEST_QUALITY),
        Plot(
            "snr",
            "Signal to noise, soft against hard",
            "Right of 1, the soft score is the steadier when programs and suites are resampled. The scale is "
            "logarithmic, and bars are 95% intervals.",
            tables.SNR_RATIO,
            where("ratio"),
            diagnostics.snr,
        ),
        Listing(tables.SNR_RATIO),
        Listing(tables.SNR),
        Plot(
            "rank_correlation",
            "Do higher scores mean correct programs?",
            "The correlation between score and correctness within a task, averaged over the tasks with both correct "
            "and wrong programs. Zero is no better than chance, and scores that all tie count as zero.",
            tables.RANK_CORRELATION,
            where("correlation"),
            diagnostics.rank_correlation,
        ),
        Listing(tables.RANK_CORRELATION),
        Plot(
            "calibration",
            "Scores read as probabilities",
            "On the diagonal, a score is the chance that the program is correct. Below it the score is overconfident. "
            "Bins with few programs are noisy; the table has their sizes and intervals.",
            tables.CALIBRATION,
            where("accuracy"),
            diagnostics.calibration,
        ),
        Listing(tables.CALIBRATION, keys=("bin_low", "bin_high")),
        Listing(tables.BRIER),
        Plot(
            "aliasing",
            "Different texts, same behaviour",
            "A mark is a task. The further below the diagonal, the more of its programs the tests cannot tell apart.",
            tables.ALIASING_TASKS,
            where("texts"),
            diagnostics.aliasing,
        ),
        Listing(tables.ALIASING),
        Listing(tables.ALIASING_TASKS),
        Listing(tables.AMBIGUITY, lambda table: table.sort_values("delta", ascending=False, kind="stable")),
    ),
    needed=has_cases,
)
SECTIONS = (DIAGNOSTICS,)
