"""Calls of an entry point: their arguments as data, and their source."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from crosstest.pipeline.add_examples.inside.spelling import CIRCUIT, LONGEST
from crosstest.records.case_text import arguments_text
from crosstest.records.tasks import Task
from crosstest.store.cases import listed_cases
from crosstest.syntax.literals import literal
from crosstest.syntax.outline import FUNCTIONS
from crosstest.syntax.parsing import entry_names, parse


class Argument(NamedTuple):
    data: Any
    keyword: str = ""
    form: str = "{}"
    imports: str = ""
    alike: bool = False  # a simpler object of the same kind as the hidden test's


Call = tuple[Argument, ...]


class Signature:
    """The entry point's parameters, read from the reference."""

    def __init__(self, task: Task) -> None:
        self._entry = task.entry_point.strip()
        self._names: list[str] = []
        self._defaults: dict[str, object] = {}
        if function := find_function(task.reference or "", self._entry):
            given = function.args
            self._names = [each.arg for each in given.posonlyargs + given.args if each.arg not in ("self", "cls")]
            defaults = [*zip(self._names[::-1], given.defaults[::-1], strict=False)]
            keywords = zip([each.arg for each in given.kwonlyargs], given.kw_defaults, strict=True)
            for name, default in (*defaults, *keywords):
                with suppress(ValueError, TypeError):
                    self._defaults[name] = ("{}", ast.literal_eval(default or "..."))

    def name(self, position: int | str) -> str:
        if isinstance(position, str):
            return position
        return self._names[position] if position < len(self._names) else f"argument{position + 1}"

    def named(self, call: Call) -> dict[str, Argument]:
        return {self.name(argument.keyword or at): argument for at, argument in enumerate(call)}

    def identity(self, call: Call) -> dict[str, object]:
        """Equal for two ways to write one call."""
        return self._defaults | {name: (each.form, each.data) for name, each in self.named(call).items()}

    def source(self, call: Call) -> tuple[list[str], str]:
        """Lines that build the arguments, and what stands between the call's brackets."""
        lines, parts = [], []
        for name, argument in self.named(call).items():
            if argument.form == CIRCUIT:
                text = name if name != self._entry else f"{name}_"
                lines.append(_circuit(text, *argument.data))
            else:
                text = argument.form.replace("{}", literal(argument.data))
            parts.append(f"{argument.keyword}={text}" if argument.keyword else text)
        return lines, ", ".join(parts)

    def text(self, call: Call) -> str:
        lines, arguments = self.source(call)
        return "\n".join([*lines, f"{self._entry}({arguments})"])


def find_function(source: str, entry_point: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """The outermost, and of those the last, definition with the entry point's name."""
    _, name = entry_names(entry_point)
    named = [
        node for node in ast.walk(parse(source) or ast.Pass()) if isinstance(node, FUNCTIONS) and node.name == name
    ]
    return max(named, key=lambda node: (-node.col_offset, node.lineno), default=None)


def read_note(note: str) -> tuple[list[tuple[Call, int | None]], bool]:
    """The calls that were noted in the sandbox, each with its result's checksum, and whether those are all."""
    lines = [json.loads(line) for line in note.splitlines()]
    calls = [
        (tuple(Argument(**fields | {"data": ast.literal_eval(fields["data"])}) for fields in arguments), result)
        for arguments, result in filter(None, lines)
    ]
    return calls, None not in lines


def listed_calls(task: Task) -> Iterator[Call]:
    """The calls of a hidden test that lists its inputs, less those that no example could be as long as."""
    for case in listed_cases(task):
        # The encoding of a value is a few times as long as its source at most.
        if len(getattr(case, "arguments", "")) <= 8 * LONGEST and len(text := arguments_text(case)) <= LONGEST:
            with suppress(ValueError, TypeError, SyntaxError):
                yield tuple(map(Argument, ast.literal_eval(f"[{text}]")))


def _circuit(name: str, qubits: int, clbits: int, gates: list[Any]) -> str:
    unbound = dict.fromkeys(each for _, angles, *_ in gates for each in angles if isinstance(each, str))
    variables = {each: f"p{at}" for at, each in enumerate(unbound, 1)}
    steps = [f"{variable} = Parameter({each!r})" for each, variable in variables.items()]
    steps.append(f"{name} = QuantumCircuit({qubits}{f', {clbits}' * bool(clbits)})")
    for gate, angles, on, into in gates:
        values = [variables.get(each, repr(each)) for each in angles]
        places = [] if gate == "barrier" and len(on) == qubits else [*map(str, on + into)]
        steps.append(f"{name}.{gate}({', '.join(values + places)})")
    return "; ".join(steps)
