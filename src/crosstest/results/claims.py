"""One experiment's rows of tables/claims.csv, followed by the parts that each claim's sentence is made from."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from crosstest.analysis.claims import allowing_for_number
from crosstest.records.claims import CLAIMS, ClaimResult, Hypothesis
from crosstest.results.tables import read_table, write_table


def write_outcomes(path: Path, outcomes: Iterable[ClaimResult]) -> None:
    rows = [{"claim": one.claim, **one._asdict(), **one.hypothesis._asdict()} for one in allowing_for_number(outcomes)]
    write_table(path, pd.DataFrame(rows, columns=[*CLAIMS.header, "variant", *Hypothesis._fields]))


def read_outcomes(path: Path) -> Iterator[ClaimResult]:
    may_be_empty = ("variant", "unit")
    if (table := read_table(path)).empty:
        return
    table = table.astype(dict.fromkeys(may_be_empty, object)).fillna(dict.fromkeys(may_be_empty, ""))
    for row in table.to_dict("records"):
        row["hypothesis"] = Hypothesis(*(row[name] for name in Hypothesis._fields))
        yield ClaimResult(*(row[name] for name in ClaimResult._fields))
