"""Warnings about shares high enough to distort the scores. Light, since the terminal prints them too."""

from collections.abc import Iterator
from typing import NamedTuple

from crosstest.display.text import read_csv
from crosstest.environments.libraries import as_override
from crosstest.experiments import EXPERIMENTS
from crosstest.records.tables import Limit
from crosstest.results.folder import Folder


class Caution(NamedTuple):
    limit: Limit
    shares: list[tuple[str, str, float]]  # dataset, model and share, highest first

    def sentence(self, named: bool = True) -> str:
        """`named` is for studies with more than one dataset or model."""
        places = ", ".join(f"{model} on {dataset}: {_percent(share)}" for dataset, model, share in self.shares[:4])
        more = f", and {len(self.shares) - 4} more" if len(self.shares) > 4 else ""
        start = f"{'Up to ' if len(self.shares) > 1 else ''}{_percent(self.shares[0][2])} of {self.limit.what}"
        return f"{start}{f' ({places}{more})' if named else ''}. {self.limit.effect}"


class LibraryCaution(NamedTuple):
    row: dict[str, str]  # of missing_libraries.csv

    def sentence(self, named: bool = True) -> str:
        row = self.row
        whose = f" of {row['model']} on {row['dataset']}" if named else ""
        return (
            f"{row['failed']} of {row['programs']} programs{whose} failed on a library that the sandbox lacks: "
            f"{row['libraries']}. They count as wrong. To add what most of them import, check that these are the "
            f"names on PyPI, and give the dataset `{row['setting']}`, or add "
            f"{as_override(row['dataset'], row['setting'])}."
        )


_LONGER = "Raise sampling.max_tokens."
_CONTEXT = "Raise the model's context_length."
# fmt: off
LIMITS = (
    Limit("replies", "program", "truncated", 0.05, "program replies were cut off",
          f"Scores may understate the model. {_LONGER}"),
    Limit("replies", "suite", "truncated", 0.05, "suite replies were cut off",
          f"Selectors see fewer cases than the model would write. {_LONGER}"),
    Limit("replies", "program", "past_context", 0.01, "program prompts did not fit the context",
          f"They count as wrong programs. {_CONTEXT}"),
    Limit("replies", "suite", "past_context", 0.01, "suite prompts did not fit the context",
          f"They give no cases. {_CONTEXT}"),
    Limit("replies", "program", "empty", 0.05, "program replies hold no code",
          "They count as wrong, so scores may reflect the reply format. Read some in the explorer."),
    Limit("replies", "suite", "empty", 0.25, "suites hold no usable case",
          "Selectors rest on far fewer suites than were sampled."),
    Limit("replies", "program", "duplicate", 0.5, "programs repeat an earlier one of their task",
          "Selectors have little to choose from, and agreement mostly counts copies. Check the temperature."),
    Limit("replies", "suite", "duplicate", 0.5, "suites repeat an earlier one of their task",
          "More suites add little evidence. Check the temperature."),
    Limit("verdicts", "hidden", "error", 0.5, "programs raised an error in the hidden test",
          "A missing package or a wrong entry point looks like this. Read some in the explorer."),
    Limit("verdicts", "hidden", "timeout", 0.05, "programs ran out of time in the hidden test",
          "Slow but right programs count as wrong. Try a higher execution.time_limit."),
    Limit("verdicts", "hidden", "memory", 0.01, "programs ran out of memory in the hidden test",
          "They count as wrong. Try a higher execution.memory_mb."),
    Limit("verdicts", "hidden", "crashed", 0.01, "programs crashed in the hidden test",
          "They count as wrong. Run crosstest doctor to rule out the machine."),
    Limit("verdicts", "hidden", "rigged", 0.01, "programs tampered with the hidden test",
          "They count as wrong here, though other harnesses may pass them."),
    Limit("verdicts", "generated", "timeout", 0.05, "cells of generated cases ran out of time",
          "Selectors read them as failures. Try a higher execution.time_limit."),
    Limit("verdicts", "generated", "skipped", 0.05, "cells of generated cases were skipped",
          "Selectors read them as failures. If timeouts caused it, raise execution.give_up_after."),
    *(limit for experiment in EXPERIMENTS for limit in experiment.limits),
)
# fmt: on


def cautions(folder: Folder) -> Iterator[Caution | LibraryCaution]:
    """Each model that chose a missing library, and each limit that some dataset and model exceeds."""
    if (libraries := folder.table("missing_libraries")).exists():
        yield from map(LibraryCaution, read_csv(libraries))
    paths = {limit.table: folder.table(limit.table) for limit in LIMITS}
    tables = {name: read_csv(path) for name, path in paths.items() if path.exists()}
    for limit in LIMITS:
        highest: dict[tuple[str, str], float] = {}
        for row in tables.get(limit.table, []):
            if row.get("kind", row.get("test")) == limit.of:
                # Judges' tables hold counts, with the number of answers beside them.
                share = float(row[limit.column] or 0) / max(1, float(row.get("answers") or 1))
                place = row["dataset"], row.get("judge") or row["model"]
                highest[place] = max(share, highest.get(place, 0))
        if high := [(*place, share) for place, share in highest.items() if share > limit.share]:
            yield Caution(limit, sorted(high, key=lambda entry: -entry[2]))


def _percent(share: float) -> str:
    return f"{100 * share:.1f}%"
