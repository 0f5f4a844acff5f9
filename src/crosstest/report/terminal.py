"""Results in a terminal."""

from collections import defaultdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from crosstest.display.console import plain, text_table
from crosstest.display.notes import missing_notes, official_notes, pool_notes
from crosstest.display.text import counted, read_csv
from crosstest.plan.targets import usage_files
from crosstest.records.usage import Usage
from crosstest.records.views import read_view
from crosstest.report.audits import print_audit
from crosstest.report.cautions import cautions
from crosstest.results.folder import Folder
from crosstest.study.whole import Study

__all__ = ["print_audit", "print_selection", "print_summaries"]

_MOST_COLUMNS = 3  # scores with intervals that fit in 80 columns
_SCORE = ("pass_at_k", "ci_low", "ci_high")
_NAMED_TASKS = {  # by table
    "left_out": "the scores leave out {}",
    "weak_tests": "a constant answer passes {}",
    "several_answers": "a right program can fail {}, where several answers are right",
}


def print_selection(folder: Folder, tested: bool = True) -> None:
    """Print the scores, and any warning about what they rest on. Without generated tests, selectors seldom differ."""
    console = Console(highlight=False)
    rows = read_csv(folder.table("selection"))
    pairs = {(row["dataset"], row["model"]) for row in rows}
    plain_rows = _without_repeats(_rows(folder, "pass_at_k"))
    if not rows:
        console.print("No task was scored, so there is no selector table.")
    if not tested or any(row["tests"] != "all" for row in plain_rows):
        _print_scores(console, plain_rows, "tests")
    scores = {(row["dataset"], row["model"], row["pass_at_k"]) for row in rows if _is_a_pick(row)}
    if tested or len(scores) > len(pairs):
        _print_scores(console, rows, "selector")
    for sentence in missing_notes(_rows(folder, "usage"), _rows(folder, "coverage")):
        console.print(Text("Warning: ", "yellow") + plain(sentence))
    for sentence in (*official_notes(plain_rows), *pool_notes(_rows(folder, "replies"))):
        console.print(Text("Note: ", "yellow") + plain(sentence))
    for caution in cautions(folder):
        console.print(Text("Warning: ", "yellow") + plain(caution.sentence(named=len(pairs) > 1)))
    for table, wording in _NAMED_TASKS.items():
        by_dataset = defaultdict[str, list[str]](list)
        for row in _rows(folder, table):
            by_dataset[row["dataset"]].append(row["task_id"])
        for dataset, ids in by_dataset.items():
            named = ", ".join(ids[:3]) + f" and {len(ids) - 3} more" * (len(ids) > 3)
            sentence = wording.format(f"{counted(len(ids), 'task')} of {dataset}")
            console.print(Text("Note: ", "yellow") + plain(f"{sentence}: {named}. See {table}.csv."))


def _without_repeats(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """A model's official scores are shown only if they differ from ours."""
    ours = {(row["dataset"], row["model"], row["k"]): row["pass_at_k"] for row in rows if row["tests"] == "all"}
    differing = {
        (row["dataset"], row["model"])
        for row in rows
        if row["tests"] == "official" and row["pass_at_k"] != ours[row["dataset"], row["model"], row["k"]]
    }
    return [row for row in rows if row["tests"] != "official" or (row["dataset"], row["model"]) in differing]


def print_summaries(folder: Folder, study: Study) -> None:
    """What the experiments say at the end of a study that has no scores."""
    usage = [used for path in usage_files(study, folder) if path.exists() for used in read_view(path, Usage)]
    for summary, _ in study.parts("summary"):
        summary.print_summary(folder, usage)


def _rows(folder: Folder, table: str) -> list[dict[str, str]]:
    return read_csv(path) if (path := folder.table(table)).exists() else []


def _print_scores(console: Console, rows: list[dict[str, str]], down: str) -> None:
    pairs = {(row["dataset"], row["model"]) for row in rows}
    # A few pairs get every k. More than that get the smallest, with the models side by side.
    brief = len(pairs) > 2
    tables: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    lowest = min((int(row["k"]) for row in rows), default=1)
    for row in rows:
        if not brief:
            title, column = f"{row['model']} on {row['dataset']}", f"pass@{row['k']}"
        elif int(row["k"]) == lowest:
            title, column = f"pass@{lowest} on {row['dataset']}", row["model"]
        else:
            continue
        tables[title].setdefault(column, {})[row[down]] = _score(row)
    for title, columns in tables.items():
        console.print(plain(f"\n{title}, in percent with 95% intervals", "bold"))
        names = list(columns)
        for start in range(0, len(names), _MOST_COLUMNS):
            console.print(_score_table({name: columns[name] for name in names[start : start + _MOST_COLUMNS]}, down))


def _is_a_pick(row: dict[str, str]) -> bool:
    return row["k"] == "1" and row["selector"] != "oracle"


def _score(row: dict[str, str]) -> str:
    # A narrower 100 lets three columns fit in 80 characters.
    value, low, high = (f"{100 * float(row[name] or 'nan'):.1f}".replace("100.0", "100") for name in _SCORE)
    return f"{value:>4} [{low}, {high}]" if row["pass_at_k"] else "-"


def _score_table(columns: dict[str, dict[str, str]], down: str) -> Table:
    table = text_table(down)
    for name in columns:
        table.add_column(plain(name), overflow="fold")
    for selector in dict.fromkeys(selector for scores in columns.values() for selector in scores):
        table.add_row(plain(selector), *(plain(scores.get(selector, "-")) for scores in columns.values()))
    return table
