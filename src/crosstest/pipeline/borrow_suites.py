"""`tests_from`: one model's programs meet another's suites."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosstest.errors import InputError
from crosstest.records.replies import BORROWED, Sample
from crosstest.records.views import read_view, write_view


def borrow_suites(replies: Path, tests_from: Sequence[Path]) -> None:
    """Replace the suites in a view of replies by those of the lender's view, if there is one."""
    for lender in tests_from:
        write_view(replies, _crossed(replies, lender))


def _crossed(replies: Path, lender: Path) -> Iterator[Sample]:
    """A seed meets the lender's same seed. One that the lender lacks takes the lender's seeds in turn."""
    seeds = set()
    for sample in read_view(replies, Sample):
        if sample.kind == "program":
            seeds.add(sample.seed)
            yield sample
    lent = sorted({sample.seed for sample in read_view(lender, Sample) if sample.kind == "suite"})
    if not lent:
        raise InputError(f"tests_from: the model {lender.parent.name} has no suites. Name one that has.")
    borrowers = defaultdict(list)
    for place, seed in enumerate(sorted(seeds)):
        borrowers[seed if seed in lent else lent[place % len(lent)]].append(seed)
    for sample in read_view(lender, Sample):
        for seed in borrowers[sample.seed] if sample.kind == "suite" else ():
            yield sample.model_copy(update={"seed": seed, "extra": sample.extra | {BORROWED: True}})
