"""Which model is better, and how much selection adds."""

from collections.abc import Iterator

import pandas as pd

from crosstest.display.answers import MOST_NAMED, Row, StudyAnswer, amount, percent, tally, tested, verdict
from crosstest.display.sections import Tables, featured_selector
from crosstest.display.text import counted
from crosstest.experiments.selection.tables import DIFFERENCES, SELECTION


def models(tables: Tables) -> Iterator[StudyAnswer]:
    if len(rows := _differences(tables).query("model != baseline_model and selector == 'random'")):
        yield StudyAnswer("Which model is better?", DIFFERENCES, tested(rows), _say_differences)
    scores = tables[SELECTION.name]
    if len(rows := scores[(scores["k"] == scores["k"].min()) & (scores["selector"] == "random")]):
        yield StudyAnswer("How often is a random pick correct?", SELECTION, rows, _say_scores)


def selectors(tables: Tables) -> Iterator[StudyAnswer]:
    rows = _differences(tables).query("model == baseline_model").drop(columns="baseline_model")
    changed = rows[(rows["selector"] != "oracle") & (rows["difference"] != 0)]
    pairs = changed[["dataset", "model"]].drop_duplicates()
    if len(rows := rows.merge(pairs)):
        rows = tested(rows, counts=rows["selector"] != "oracle")
        yield StudyAnswer("How much does selection add to a random pick?", DIFFERENCES, rows, _say_gains)


def _differences(tables: Tables) -> pd.DataFrame:
    table = tables.get(DIFFERENCES.name, pd.DataFrame(columns=DIFFERENCES.header))
    lowest: float = table["k"].min()
    return table[table["k"] == lowest]


def _say_differences(rows: pd.DataFrame) -> Iterator[str]:
    named = rows.to_dict("records")
    if len(rows) > 2 * MOST_NAMED:
        yield tally(rows, "difference", f"with {named[0]['baseline_model']}")
        named = [max(named, key=lambda row: row["difference"])]
    for row in named:
        yield (
            f"On {row['dataset']}, {row['model']} {verdict(row, 'difference')} {row['baseline_model']}: the "
            f"{'largest ' * (len(named) < len(rows))}difference in pass@{row['k']} is {amount(row, 'difference')}, "
            f"over {counted(row['tasks'], 'task')}."
        )


def _say_scores(rows: pd.DataFrame) -> Iterator[str]:
    def score(row: Row) -> str:
        return f"{percent(row, 'pass_at_k')} for {row['model']} on {row['dataset']}"

    measure = f"With no selection, pass@{rows['k'].iloc[0]}"
    if len(rows) <= MOST_NAMED:
        yield f"{measure} is {', and '.join(map(score, rows.to_dict('records')))}."
    else:
        lowest, *_, highest = rows.sort_values("pass_at_k", kind="stable").to_dict("records")
        yield f"{measure} runs from {score(lowest)} to {score(highest)}."


def _say_gains(rows: pd.DataFrame) -> Iterator[str]:
    if (pairs := rows.groupby(["dataset", "model"], sort=False)).ngroups > MOST_NAMED:
        yield tally(rows, "difference", "of a selector with a random pick")
        return
    for (dataset, model), part in pairs:
        by_name = {row["selector"]: row for row in part.to_dict("records")}
        ceiling, featured = by_name.pop("oracle", None), featured_selector(part) or next(iter(by_name))
        row = by_name[featured]
        said = [
            f"For {model} on {dataset}, {featured} {verdict(row, 'difference')} a random pick: it changes "
            f"pass@{row['k']} by {amount(row, 'difference')}."
        ]
        if len(by_name) > 1:
            said.append(tally(part, "difference", "of a selector with a random pick"))
        if (best := max(by_name.values(), key=lambda each: each["difference"]))["difference"] > row["difference"]:
            said.append(f"The highest gain, chosen afterwards, is {amount(best, 'difference')}, by {best['selector']}.")
        if ceiling:
            said.append(f"A perfect choice would add {amount(ceiling, 'difference')}.")
        yield " ".join(said)
