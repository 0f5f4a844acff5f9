"""A task's new inputs. They follow from its cases and the seed, and owe nothing to the hidden test or the reference."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from crosstest.experiments.fuzzing.arguments import ArgumentMutator, named_arguments
from crosstest.experiments.fuzzing.scripts import changed_input
from crosstest.records.case_calls import Input, inputs_of
from crosstest.records.case_text import arguments_text
from crosstest.records.cases import Call, InputOutput, SuiteCase

_LONGEST_PARENT = 2000  # characters
_TRIES_AN_INPUT = 20


def new_inputs(
    cases: Sequence[SuiteCase], answered: Sequence[int], entry_point: str, count: int, seed: str
) -> dict[Input, int]:
    """At most `count`, each with the position of the case that it was made from.

    `answered` says for each case how many programs gave an output. A larger count only adds to a smaller one's inputs.
    """
    known: dict[Input, int] = {}
    for position, case in enumerate(cases):
        for given in inputs_of(case, entry_point).plain:
            known.setdefault(given, position)
    parents = list(_plausible(known, answered))
    random, found = Random(seed), dict[Input, int]()
    mutator = ArgumentMutator([each for each in parents if isinstance(each, Call)], random)
    for _ in range(_TRIES_AN_INPUT * count if parents else 0):
        parent = random.choice(parents)
        new = mutator.changed(parent) if isinstance(parent, Call) else changed_input(parent, random)
        if new not in known:
            found.setdefault(new, known[parent])
        if len(found) == count:
            break
    return found


def _plausible(known: dict[Input, int], answered: Sequence[int]) -> Iterator[Input]:
    """Models also write calls that the task does not allow. Few programs survive those, or their types are rare."""
    most = max((answered[position] for position in known.values()), default=0)
    survived = [
        given
        for given, position in known.items()
        if answered[position] >= most / 2 and len(arguments_text(given)) <= _LONGEST_PARENT
    ]
    kinds = Counter(map(_types, survived))
    commonest = max(kinds.values(), default=0)
    return (given for given in survived if kinds[_types(given)] >= commonest / 3)


def _types(given: Input) -> tuple[type, ...]:
    return () if isinstance(given, InputOutput) else tuple(map(type, named_arguments(given).values()))
