"""Finding one task's examples, by running its reference."""

import json
import re
from collections.abc import Iterable
from functools import cache
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from crosstest.datasets.settings import Examples
from crosstest.judge.runner import Runner
from crosstest.pipeline.add_examples import inside
from crosstest.pipeline.add_examples.calls import Call, Signature, listed_calls, read_note
from crosstest.pipeline.add_examples.inside.numbers import clipped
from crosstest.pipeline.add_examples.inside.probing import checksum
from crosstest.pipeline.add_examples.new_inputs import new_calls
from crosstest.pipeline.add_examples.result_text import shape, stable
from crosstest.records.cells import Verdict
from crosstest.records.tasks import Example, Task

LONGEST_CALL = 260
LONGEST_RESULT = 700

# By whether the reference is slow, and whether it drew a random number. Twelve fair coins agree once in 2,048 tries.
_SEEDS = {(False, False): 4, (False, True): 12, (True, False): 2, (True, True): 4}
_PARENTS = 4
_TRIES_AN_EXAMPLE = 4
_TIMEOUTS = 2
_IDEAL_LENGTH = 30  # of a call's arguments: longer is hard to read, and shorter is often an edge case
# Such a result is the same in runs that are a moment apart, and another tomorrow.
_READS_THE_MACHINE = re.compile(r"\b(now|today|utcnow|time|gmtime|localtime|getpid|getcwd|cpu_count|uname)\(\)|psutil")
_HAS_FIXTURES = re.compile(r"patch|[Mm]ock|open\(|tempfile|tmp_path|\bos\.|Path\(|setUp")
_SLOW = 16  # a task with this time limit has a reference that takes about a second or more

Note = dict[str, Any]


def find_examples(runner: Runner, task: Task, settings: Examples) -> list[Example]:
    """A contest's statement has examples of its own."""
    is_contest = not isinstance(task.test, str) and task.test.first_failure
    return _Finder(runner, task).find(settings) if task.reference and not is_contest else []


def hidden_calls(runner: Runner, task: Task) -> list[Call]:
    """The calls that the hidden test makes of the reference, but for very long ones."""
    return [call for call, _ in _Finder(runner, task).hidden_calls()[0]]


class _Finder:
    def __init__(self, runner: Runner, task: Task) -> None:
        self._runner, self._task, self._reference = runner, task, task.reference or ""
        self._signature, self._entry = Signature(task), task.entry_point.strip()
        self._limit = 2 * (task.time_limit or 8)  # describing takes time too
        self._slow = (task.time_limit or 0) >= _SLOW
        self._timeouts: set[str] = set()

    def find(self, settings: Examples) -> list[Example]:
        count = 1 if self._slow else settings.count
        hidden, complete = self.hidden_calls()
        parents = self._self_contained(hidden)
        if not parents:
            return []
        if complete:
            calls = new_calls(self._signature, parents, [call for call, _ in hidden])
            short = (call for call in calls if len(self._signature.text(call)) <= LONGEST_CALL)
            tried = takewhile(lambda _: len(self._timeouts) < _TIMEOUTS, islice(short, _TRIES_AN_EXAMPLE * count))
            types = {note["result"]["type"] for call in parents for note in self._notes(call, 1)}
            if examples := self._examples(tried, count, types):
                return examples
        if settings.allow_overlap:
            short = (call for call in parents if len(self._signature.text(call)) <= LONGEST_CALL)
            if examples := self._examples(short, count, None):
                return examples
        return self._shape_only(parents)

    def hidden_calls(self) -> tuple[list[tuple[Call, int | None]], bool]:
        if not isinstance(self._task.test, str):
            return [(call, None) for call in listed_calls(self._task)], True
        # The case is the hidden test to the letter, so that it draws the same random inputs.
        setup = f"{_inside()}__probing__.record(globals(), {self._entry!r})\n"
        cases = [self._task.test]
        [cell] = self._runner.cells(self._task, self._reference, cases, setup=setup, time_limit=self._limit).result()
        calls, complete = read_note(cell.note or "")
        return calls, complete and cell.verdict is Verdict.PASSED

    def _self_contained(self, hidden: list[tuple[Call, int | None]]) -> list[Call]:
        """A few hidden calls that give the same result without the test's files and mocks."""
        lengths = [len(self._signature.text(call)) - len(self._entry) for call, _ in hidden]
        order = sorted(range(len(hidden)), key=lambda at: abs(lengths[at] - _IDEAL_LENGTH))
        found = []
        for call, result in (hidden[at] for at in order[: 1 if self._slow else _PARENTS]):
            for note in self._notes(call, 1):
                if result in (None, checksum(note["result"])) or not _HAS_FIXTURES.search(str(self._task.test)):
                    found.append(call)
        return found

    def _examples(self, calls: Iterable[Call], count: int, types: set[str] | None) -> list[Example]:
        """`types` are those that a new input's result may have; another suggests that the input is not a valid one."""
        examples: dict[str, Example] = {}
        seen: list[Note] = []
        for call in calls:
            first = self._notes(call, 1)
            if not first or first[0] in seen or (types is not None and first[0]["result"]["type"] not in types):
                continue
            if types == {"NoneType"} and not (first[0]["changed"] or first[0]["files"]):
                continue  # it shows nothing of what the function does
            seen += first
            if notes := self._notes(call, _SEEDS[self._slow, first[0]["chance"]]):
                result = clipped(self._result(notes), LONGEST_RESULT)
                example = Example(call=self._signature.text(call), result=result, overlaps_hidden_test=types is None)
                examples.setdefault(result, example)
            if len(examples) == count:
                break
        return list(examples.values())

    def _shape_only(self, parents: list[Call]) -> list[Example]:
        results = [note["result"] for call in parents for note in self._notes(call, 1)]
        call = f"{self._entry}({'...' * any(parents)})"
        return [Example(call=call, result=clipped(f"<{shape(results)}>", LONGEST_RESULT), overlaps_hidden_test=False)]

    def _result(self, notes: list[Note]) -> str:
        results = [note["result"] for note in notes]
        if _READS_THE_MACHINE.search(self._reference):
            return f"<{shape(results)}>"
        parts = [stable(results)]
        changes = [dict(note["changed"]) for note in notes]
        for key in (key for key in changes[0] if all(key in each for each in changes)):
            parts.append(f"{self._signature.name(key)} is now {stable([each[key] for each in changes])}")
        if files := sorted(set.intersection(*(set(note["files"]) for note in notes))):
            parts.append(f"it wrote {', '.join(files)}")
        return ", and ".join(parts)

    def _notes(self, call: Call, seeds: int) -> list[Note]:
        """What the call gave under each seed, or nothing if it ever failed. The store answers a repeat."""
        lines, arguments = self._signature.source(call)
        imports = [argument.imports for argument in call if argument.imports]
        case = "\n".join([*imports, *lines, f"__probing__.attempt(globals(), {self._entry!r}, {arguments})"])
        jobs = [
            self._runner.cells(self._task, self._reference, [case], seed=seed, setup=_inside(), time_limit=self._limit)
            for seed in range(seeds)
        ]
        cells = [job.result()[0] for job in jobs]
        self._timeouts.update(case for cell in cells if cell.verdict is Verdict.TIMEOUT)
        try:
            passed = all(cell.verdict is Verdict.PASSED for cell in cells)
            return [json.loads(cell.note or "") for cell in cells] if passed else []
        except ValueError:  # the note was too long, and was cut
            return []


@cache
def _inside() -> str:
    """Source that loads the `inside` package in the sandbox, and names its last module `__probing__`."""
    folder = Path(inside.__file__).parent
    names = ("numbers", "quantum", "describing", "spelling", "probing")
    sources = [(f"{inside.__name__}.{name}", (folder / f"{name}.py").read_text()) for name in names]
    return (
        "def __probing__():\n"
        "    import random, sys, types\n"  # naming `random` makes the harness seed it
        f"    for name, source in {sources!r}:\n"
        "        module = sys.modules[name] = types.ModuleType(name)\n"
        "        exec(source, vars(module))\n"
        "    return module\n"
        "__probing__ = __probing__()\n"
    )
