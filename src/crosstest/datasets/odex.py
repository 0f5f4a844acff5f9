"""ODEX. A solution fills one gap in a function, and relies on the imports and classes of the test."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from crosstest.datasets.fields import Fields, Text, read_fields
from crosstest.datasets.origins import github
from crosstest.records.tasks import NEEDS_NETWORK, Task
from crosstest.syntax.outline import top_level
from crosstest.system.rows import Row

FILES = {
    "odex_en_test.jsonl": github(
        "zorazrw/odex",
        "21308ea6d474a078d5a85c61c2b5ca228d1fd167",
        "data/en_test.jsonl",
        "1ed71a3d47143f9a6e61877994d2403dd63fcdcea2db5ec328a2884410c8abc2",
    ),
}
MARKS = ("intent", "test_start")

_NEED_NETWORK = {"22676", "2805231", "7243750"}


class _OdexFields(Fields):
    intent: Text
    prompt: Text
    suffix: Text = ""
    canonical_solution: Text
    entry_point: Text
    test_start: Text
    test: list[Text]


def read(rows: Iterable[Row]) -> Iterator[Task]:
    """An id is that of a Stack Overflow question. Tasks that share one become `ID_1`, `ID_2` and so on."""
    tasks = [read_fields(row, _OdexFields) for row in rows]
    counts = Counter(given.task_id for given in tasks)
    seen: Counter[str] = Counter()
    for given in tasks:
        seen[given.task_id] += 1
        signature, _, gap = given.prompt.rpartition("\n")
        plain = not re.search(r'\\|"""|"$', given.intent)
        docstring = f'"""{given.intent}"""' if plain else repr(given.intent)
        head = f"{signature}\n\t{docstring}\n{gap}"
        outline = _with_spaces(f"{given.prompt}...{given.suffix}").rstrip()
        yield Task(
            task_id=given.task_id if counts[given.task_id] == 1 else f"{given.task_id}_{seen[given.task_id]}",
            prompt=f"{given.intent}\n\nFill in the `...` of this function:\n```python\n{outline}\n```\n",
            entry_point=given.entry_point,
            preamble=_imports(given.test_start),
            head=head,
            tail=given.suffix,
            reference=_with_spaces(head + given.canonical_solution + given.suffix).rstrip() + "\n",
            test=f"{given.test_start}{''.join(given.test)}\n\ncheck({given.entry_point})\n",
            image="odex",
            counterfeit_rule="short",
            left_out=NEEDS_NETWORK if given.task_id in _NEED_NETWORK else None,
        )


def _with_spaces(source: str) -> str:
    """The file indents with tabs, but some of its solutions with spaces."""
    return re.sub(r"(?m)^\t+", lambda tabs: tabs[0].expandtabs(4), source)


def _imports(test_start: str) -> str:
    """What a solution may use without importing it. Mocks are the test's own."""
    lines = [ast.unparse(node) for node in top_level(test_start) if isinstance(node, ast.Import | ast.ImportFrom)]
    return "".join(f"{line}\n" for line in lines if "mock" not in line)
