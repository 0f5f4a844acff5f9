"""What each model cost in all."""

from collections.abc import Iterator

import pandas as pd

from crosstest.display.answers import MOST_NAMED, StudyAnswer
from crosstest.display.listings import number_format
from crosstest.display.sections import Tables
from crosstest.display.text import counted
from crosstest.report.tables import USAGE

_TOTAL = "in all"
_SUMMED = ["requests", "prompt_tokens", "reply_tokens", "cost"]


def costs(tables: Tables) -> Iterator[StudyAnswer]:
    """A model's rows of usage.csv, summed over the datasets, and then their total."""
    usage, parts = tables[USAGE.name].astype({"cost": float}), []
    for model, rows in usage[usage["requests"] > 0].groupby("model", sort=False):
        for purpose, some in (*rows.groupby("purpose", sort=False), (_TOTAL, rows)):
            sums = {name: some[name].sum(skipna=False) for name in _SUMMED}
            parts.append({"model": model, "purpose": purpose, **sums})
    if parts:
        yield StudyAnswer("What did each model cost in all?", USAGE, pd.DataFrame(parts), _say)


def _say(rows: pd.DataFrame) -> Iterator[str]:
    totals, money = rows[rows["purpose"] == _TOTAL], number_format(rows["cost"], share=False)
    if len(totals) > 2 * MOST_NAMED:
        yield "The rows below have every model. These three used the most reply tokens."
        totals = totals.nlargest(3, "reply_tokens")
    for row in totals.to_dict("records"):
        spent = "has no known cost" if pd.isna(row["cost"]) else f"cost {money(row['cost'])}, in its price's currency"
        yield (
            f"{row['model']} {spent}. It answered {counted(row['requests'], 'request')}, with "
            f"{row['prompt_tokens']:,} prompt tokens and {row['reply_tokens']:,} reply tokens."
        )
