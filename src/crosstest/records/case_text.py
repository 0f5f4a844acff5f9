"""Cases as Python source, for a prompt or a page."""

from functools import lru_cache

from crosstest.harness.python.values import decode
from crosstest.records.cases import Call, InputOutput, SuiteCase
from crosstest.syntax.literals import exact, literal

RUN = "run"  # a script's case is shown as a call of this name: assert run("1 2\n") == "3\n"
_NO_LITERAL = ("NaN", "Infinity", '{"object":')


def arguments_text(case: Call | InputOutput) -> str:
    """What stands between the brackets of the call."""
    if isinstance(case, InputOutput):
        return repr(case.input)
    return _arguments_text(case.arguments, case.keywords)


@lru_cache(maxsize=64)
def _arguments_text(arguments: str, keywords: str) -> str:
    named = decode(keywords) if keywords else {}
    return ", ".join([*map(_text, decode(arguments)), *(f"{name}={_text(value)}" for name, value in named.items())])


def expected_text(case: Call | InputOutput) -> str | None:
    """None if the case expects nothing, or a reference's result that is too long or has no literal."""
    if isinstance(case, InputOutput):
        return None if case.output is None else repr(case.output)
    if case.expected is None:
        return None
    from_reference = case.accept not in ("equal", "livecodebench", "apps")
    return (
        None if from_reference and any(word in case.expected for word in _NO_LITERAL) else _text(decode(case.expected))
    )


def call_text(entry_point: str, case: Call | InputOutput) -> str:
    return f"{entry_point}({arguments_text(case)})"


def assertion_text(entry_point: str, case: Call | InputOutput) -> str:
    """The bare call, if there is no expected value to show."""
    call, expected = call_text(entry_point, case), expected_text(case)
    return call if expected is None else f"assert {call} == {expected}"


def case_text(case: SuiteCase) -> str:
    return case if isinstance(case, str) else assertion_text(RUN, case)


def _text(value: object) -> str:
    return literal(value, exact)
