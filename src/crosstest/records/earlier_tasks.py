"""Tasks as archives 1 and 2 hold them: each listed case as Python source, and its check as source in `test`."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from crosstest.harness.python.values import Summary
from crosstest.records.case_text import RUN
from crosstest.records.cases import Call, CallTest, InputOutput, ScriptTest, SuiteCase, encoded
from crosstest.syntax.literals import NotConstant, constant
from crosstest.syntax.parsing import parse

MOVED = ("inputs", "inputs_file", "first_failure", "kind", "comparison", "tolerance", "checker", "shares_globals")
_EVALPLUS = re.compile(r"_judge\(\S+, arguments, [^,]+, _(\w+), ([\d.e+-]+)")
_UNKNOWN = Summary(None, "", None, None, "a long value")  # so the reference is run


def upgraded(old: dict[str, Any], most_cases: int | None = None) -> dict[str, Any]:
    inputs, file = old["inputs"], old.get("inputs_file")
    limits = [each.get("time_limit") for each in inputs]
    listed = {
        "count": len(inputs),
        "limits": limits if all(limits) else [],
        "extra": sum(each.get("extra", False) for each in inputs),
        "first_failure": old.get("first_failure", False),
    }
    given = [] if file else inputs[:most_cases]
    test, public = old.get("test", ""), old.get("public", [])
    if old.get("kind") == "script":
        cases = [InputOutput(_value(each["arguments"]), _value(each["expected"])) for each in given]
        rules = {name: old[name] for name in ("comparison", "tolerance", "checker") if name in old}
        test = ScriptTest(cases=cases, file=file and f"script/{file}", **listed, **rules)
        public = script_cases(public)
    elif inputs and (rule := _rule(test)):
        test = CallTest(cases=[_call(each, rule) for each in given], file=file and f"{rule['accept']}/{file}", **listed)
    elif inputs:
        test = "\n".join([test, *(f"check_input({each.get('expected')}, {each['arguments']})" for each in inputs)])
    return {name: value for name, value in old.items() if name not in MOVED} | {"test": test, "public": public}


def earlier_cases(texts: list[list[str]], rule: str) -> list[Call | InputOutput]:
    """The cases in an earlier release's file in the cache. `upgraded` has put the rule before the file's name."""
    if rule == "script":
        return [InputOutput(_value(given), _value(expected)) for given, expected in texts]
    return [_call({"arguments": given, "expected": expected}, {"accept": rule}) for given, expected in texts]


def script_cases(cases: Iterable[SuiteCase]) -> list[SuiteCase]:
    """A script's cases as data. Archives 1 and 2 hold them as `assert run(INPUT) == OUTPUT`, in matrices too."""
    return [(isinstance(case, str) and _input_output_in(case)) or case for case in cases]


def _input_output_in(text: str) -> InputOutput | None:
    tree = parse(text)
    match tree.body if tree else None:
        case [ast.Expr(ast.Call(ast.Name(name), [ast.Constant(str(given))]))] if name == RUN:
            return InputOutput(given)
        case [
            ast.Assert(
                ast.Compare(ast.Call(ast.Name(name), [ast.Constant(str(given))]), [ast.Eq()], [ast.Constant(str(out))])
            )
        ] if name == RUN:
            return InputOutput(given, out)
    return None


def _rule(test: str) -> dict[str, Any] | None:
    if found := _EVALPLUS.search(test):
        accept = "evalplus" if found[1] == "equal" else found[1]
        return {"accept": accept, "tolerance": float(found[2]), "through": "members" * (accept == "same_members")}
    if "import reprlib as _reprlib" in test:
        return {"accept": "apps" if "expected[0]" in test else "livecodebench"}
    return None


def _call(given: dict[str, Any], rule: dict[str, Any]) -> Call:
    arguments, expected = encoded(_value(f"[{given['arguments']}]")), given.get("expected")
    if expected == "...":
        return Call(arguments, large=_UNKNOWN, **rule)
    return Call(arguments, expected and encoded(_value(expected)), **rule)


def _value(source: str) -> Any:
    match (tree := parse(source)) and tree.body:
        case [ast.Expr(value)]:
            return constant(value)
    raise NotConstant(f"{source[:60]!r} is not plain data")
