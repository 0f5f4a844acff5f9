"""Whether feedback beats sampling at equal tokens."""

from collections.abc import Iterator

import pandas as pd

from crosstest.display.answers import MOST_NAMED, StudyAnswer, amount, tally, tested, verdict
from crosstest.display.sections import Tables, featured_selector
from crosstest.experiments.backprompting.figures import with_arms
from crosstest.experiments.backprompting.tables import GAIN


def feedback(tables: Tables) -> Iterator[StudyAnswer]:
    if (table := tables.get(GAIN.name)) is None or table.empty:
        return
    # `oracle` is no usable selector, and `random` would leave an arm's feedback unused.
    rows = with_arms(table[(table["round"] == table["round"].max()) & ~table["selector"].isin(["oracle", "random"])])
    by_tokens = rows[rows["matched"] == "tokens"]
    if len(rows := by_tokens if len(by_tokens) else rows):
        question = f"Does feedback beat sampling at equal {rows['matched'].iloc[0]}?"
        yield StudyAnswer(question, GAIN, tested(rows), _say)


def _say(rows: pd.DataFrame) -> Iterator[str]:
    if (arms := rows.groupby(["dataset", "model", "arm"], sort=False)).ngroups > 2 * MOST_NAMED:
        yield tally(rows, "gain", "of an arm with sampling")
        return
    for (dataset, model, arm), part in arms:
        row = part[part["selector"] == (featured_selector(part) or "last")].to_dict("records")[0]
        how = f"with {row['selector']} choosing on both sides"
        if row["selector"] == "last":
            how = "with its latest program against a random sample"
        said = (
            f"For {model} on {dataset}, the arm “{arm}” {verdict(row, 'gain')} sampling: {amount(row, 'gain')}, {how}."
        )
        yield f"{said} {tally(part, 'gain', 'under different selectors')}" if len(part) > 1 else said
