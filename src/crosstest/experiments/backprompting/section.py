"""Backprompting, and what worked examples add to it."""

from collections.abc import Iterator

import pandas as pd

from crosstest.display.listings import WHOLE, Across, Excerpt, Listing
from crosstest.display.sections import Plot, ReportSection, Tables, featured_selector, if_several, where
from crosstest.display.style import in_order
from crosstest.experiments.backprompting import answers, figures, tables
from crosstest.experiments.backprompting.arms import SAMPLING
from crosstest.experiments.backprompting.figures import ARMS, with_arms
from crosstest.experiments.backprompting.settings import Backprompting

_BANDS = "Bands are 95% intervals, drawn for up to three lines."


def _latest(table: pd.DataFrame) -> pd.DataFrame:
    """Each round's own program. Sampling's counterpart is a random one."""
    rows = with_arms(table)
    return rows[(rows["selector"] == "last") | ((rows["arm"] == SAMPLING) & (rows["selector"] == "random"))]


def _selected(table: pd.DataFrame) -> pd.DataFrame:
    """The featured selector. An oracle arm has no suites to select with, and shows its latest program."""
    rows, name = with_arms(table), featured_selector(table)
    if name is None:
        return _latest(table)
    return rows[(rows["selector"] == name) | ((table["feedback"] == "oracle") & (rows["selector"] == "last"))]


def _last_round(rows: pd.DataFrame) -> pd.DataFrame:
    """The arms' last round. Sampling can go on further, to match their tokens."""
    of_arms = rows[rows["arm"] != SAMPLING]
    last: int = (of_arms if len(of_arms) else rows)["round"].max()
    return rows[rows["round"] == last]


def _within_rounds(rows: pd.DataFrame) -> pd.DataFrame:
    last: int = _last_round(rows)["round"].max()
    return rows[rows["round"] <= last]


def _models(table: pd.DataFrame) -> pd.DataFrame:
    """Sampling, the first arm with each kind of feedback, and every strategy."""
    rows = _within_rounds(_latest(table))
    arms = in_order(rows["arm"], ARMS)
    firsts = sorted({arm.split(",")[0]: arm for arm in reversed(arms)}.values(), key=arms.index)
    return if_several(pd.concat([rows[rows["arm"] == arm] for arm in firsts] or [rows]), "model")


def _at_the_end(table: pd.DataFrame) -> pd.DataFrame:
    return _last_round(with_arms(table))


def _at_equal_cost(table: pd.DataFrame) -> pd.DataFrame:
    """At equal tokens, or at equal rounds where no tokens were counted."""
    rows = _at_the_end(table)
    return rows[rows["matched"] == ("tokens" if "tokens" in set(rows["matched"]) else "rounds")]


def _featured(rows: pd.DataFrame) -> pd.DataFrame:
    latest = (rows["selector"] == "last") | ((rows["arm"] == SAMPLING) & (rows["selector"] == "random"))
    shown = rows[latest | (rows["selector"] == featured_selector(rows))]
    return shown.drop(columns=["round", "tokens"], errors="ignore")


_FEATURED = Excerpt(_featured, "After the last round: the latest program, and a selector that was fixed beforehand.")
_GAINS = Excerpt(
    lambda rows: _featured(rows).drop(columns=["samples", "pass_at_1", "sampling", "tasks", "p_value"]),
    f"{_FEATURED.note} Gains are over independent sampling, paired by task, and each interval is for its own "
    "comparison. Against an oracle arm, sampling is charged for its programs only.",
)


def _first_twin(table: pd.DataFrame) -> pd.DataFrame:
    """A panel has room for one dataset without examples. The tables have them all."""
    return table[table["plain_dataset"] == table.groupby(["dataset", "model"])["plain_dataset"].transform("first")]


def _examples(measure: str, title: str, reading: str) -> Plot:
    return Plot(
        f"examples_{measure}",
        title,
        f"{reading} Bars are 95% intervals, paired by task.",
        tables.EXAMPLES_GAIN,
        lambda table: with_arms(where("difference", measure=measure)(_first_twin(table))),
        figures.examples,
    )


def _examples_by_task(table: pd.DataFrame) -> pd.DataFrame:
    rows = where("difference")(_first_twin(table))
    own = rows[rows["feedback"] == "self"]
    return own if len(own) else rows


def _notices(settings: Backprompting | None, _: Tables) -> Iterator[str]:
    if settings and any(arm.feedback == "oracle" for arm in settings.arms):
        yield "Backprompting arms with oracle feedback have seen the hidden test."


BACKPROMPTING = ReportSection(
    "backprompting",
    "Backprompting",
    "In each round the model writes a program and a suite, and hears how they fared. An arm is named by its "
    "feedback, order and memory, or by its strategy. Oracle arms have seen the hidden test, which gives their "
    "feedback, so they show what perfect tests would bring and are no fair score for the model.",
    (
        Plot(
            "backprompting_rounds",
            "Does feedback improve the next program?",
            f"A line can rise by chance: the table of gains has the test. Sampling shows the mean of its "
            f"programs so far. {_BANDS}",
            tables.SCORES,
            lambda table: _within_rounds(_latest(table)),
            figures.by_round,
        ),
        Plot(
            "backprompting_selected",
            "Choosing among the rounds so far",
            "After each round, a selector that was fixed beforehand picks among the programs so far. Oracle arms "
            f"show their latest program. {_BANDS}",
            tables.SCORES,
            lambda table: _within_rounds(_selected(table)) if featured_selector(table) else table.iloc[:0],
            figures.by_round,
        ),
        Plot(
            "backprompting_tokens",
            "The same, against the tokens spent",
            "Tokens count prompts and replies, memory calls included. Here sampling is charged for its programs and "
            "suites. An oracle arm shows its latest program and writes no suites, so the table of gains sets it "
            "against a random sample that is charged for programs only.",
            tables.SCORES,
            lambda table: where("tokens")(_selected(table)),
            figures.by_tokens,
        ),
        Plot(
            "backprompting_selectors",
            "Every selector after the last round",
            "Compare an arm with sampling's tick in the same row, and `last` with sampling's `random`.",
            tables.SCORES,
            _at_the_end,
            figures.selectors,
        ),
        Listing(tables.SCORES, _at_the_end, excerpts=(WHOLE, _FEATURED), higher_is_better=True),
        Plot(
            "backprompting_gain",
            "Gain over independent sampling",
            "After the last round, under every selector. Bars are paired 95% intervals, each for its own comparison. "
            "`last` is set against a random sample. A mark is missing where too few samples were drawn to match.",
            tables.GAIN,
            _at_equal_cost,
            figures.gain,
        ),
        Listing(tables.GAIN, _at_the_end, excerpts=(_GAINS,)),
        Plot(
            "backprompting_models",
            "The models side by side",
            "Each model's latest program, with no feedback and in the first arm of each kind, and in each strategy. "
            "Bands are 95% intervals.",
            tables.SCORES,
            _models,
            figures.models,
            split=("dataset",),
        ),
        Plot(
            "backprompting_accuracy",
            "Passing its own tests, and being right",
            "Where a dashed line is above its solid one, programs pass their own suite more than the hidden test.",
            tables.ACCURACY,
            lambda table: with_arms(where("value")(table)),
            figures.accuracy,
        ),
        Listing(tables.ACCURACY, with_arms, across=Across("measure", "value")),
        Plot(
            "backprompting_regret",
            "Cumulative regret",
            f"The number of wrong programs so far. Lower is better. {_BANDS}",
            tables.REGRET,
            lambda table: _within_rounds(with_arms(where("regret")(table))),
            figures.regret,
        ),
        Listing(tables.REGRET, with_arms),
        Plot(
            "backprompting_delta",
            "Four estimates of Δ",
            "Δ is the ambiguity that feedback cannot remove, estimated from the last three rounds. A colour is an "
            "estimate, and a mark an arm. Lower is less ambiguous, but programs that all fail every case agree too.",
            tables.DELTA,
            lambda table: with_arms(where("delta", feedback="self")(table)),
            figures.delta,
        ),
        Plot(
            "backprompting_delta_arms",
            "Δ by arm",
            f"The estimate from hard similarity, which the paper's authors trust most. {_BANDS}",
            tables.DELTA,
            lambda table: if_several(with_arms(where("delta", estimator="similarity_hard")(table)), "arm"),
            figures.delta_by_arm,
        ),
        Listing(tables.DELTA, with_arms, across=Across("estimator", "delta")),
    ),
    answers=answers.feedback,
    notices=_notices,
    stages=("sample", "backprompt"),
)

EXAMPLES = ReportSection(
    "examples",
    "Worked examples",
    "The same tasks with and without input/output examples in their prompts. Where an example overlaps the hidden "
    "test the model has seen part of that test, so only the other tasks measure a clearer description.",
    (
        _examples("pass_at_1", "What examples do to pass@1", "Right of zero, examples help after the last round."),
        _examples("gain", "What examples do to the gain", "Right of zero, feedback gains more over sampling."),
        _examples("delta", "What examples do to Δ", "Left of zero, examples make the tasks less ambiguous."),
        Listing(tables.EXAMPLES_GAIN, with_arms),
        Plot(
            "examples_tasks",
            "The change in gain, task by task",
            "A mark is a task, averaged over the self arms if there are any. Above zero, examples raise its gain.",
            tables.EXAMPLES_TASKS,
            _examples_by_task,
            figures.examples_by_task,
        ),
        Listing(tables.EXAMPLES_TASKS, with_arms, excerpts=()),
    ),
    stages=("sample", "backprompt"),
)
SECTIONS = (BACKPROMPTING, EXAMPLES)
