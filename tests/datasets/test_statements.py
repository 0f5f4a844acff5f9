import pytest

from crosstest.datasets.statements import is_interactive, leeway_in, on_several_answers
from crosstest.judge.comparisons import grader_accepts
from crosstest.judge.leeway import right_output, right_result
from crosstest.records.cases import Leeway

BOTH = {"absolute_error": 1e-6, "relative_error": 1e-6}
ABSOLUTE = {"absolute_error": 1e-6}


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("An error of 1e-6 is accepted.", ABSOLUTE),
        ("Answers within 10^-6 of the true one pass.", ABSOLUTE),
        ("Answers within 10-6 of the true one pass.", ABSOLUTE),
        ("Your answer may differ from ours by 0.000001.", ABSOLUTE),
        ("The absolute or relative error must be at most $10^{ - 6}$.", BOTH),
        ("Keep the relative or absolute\nerror below 10^{\u22126}.", BOTH),
        ("A relative error of 5 \\cdot 10^{-4} is fine.", {"relative_error": 5e-4}),
        ("Print at least six digits after the point.", ABSOLUTE),
        ("The input has at least 6 decimal places. Each weight is over 10^{-6}.", {}),
        ("Count the errors in 10^6 lines.", {}),
        ("You may return the answer in any order.", {"any_order": "items"}),
        ("Print the divisors, in any order.", {"any_order": "items"}),
        ("The order of the output does not matter.", {"any_order": "items"}),
        ("Print the divisors. The order does not matter.", {"any_order": "items"}),
        ("If there are several, print them in any order.", {"any_order": "items"}),
        (f"Print -1 if {'it is so, ' * 9}or the numbers in any order.", {"any_order": "items"}),
        ("Print the pairs in any order.", {"any_order": "lines"}),
        ("You can make the moves in any order. Print them sorted.", {}),
        ("Return the least cost if jobs can be done in any order.", {}),
        ("The numbers are given in arbitrary order.", {}),
        ("Print them in order, not in any order.", {}),
        ("You can print each letter in any case.", {"any_case": True}),
        ("The judge is case-insensitive.", {"any_case": True}),
        ("In any case, print the name. Names are case-insensitive.", {}),
        ("Print it with no trailing zeros.", {"trailing_zeros": False}),
    ],
)
def test_the_leeway_in_a_statement(statement, expected):
    assert leeway_in(statement).model_dump(exclude_defaults=True) == expected


@pytest.mark.parametrize(
    ("statement", "several", "interactive"),
    [
        ("If there are several paths, print any of them.", True, False),
        ("If more than one exists, any is accepted.", True, False),
        ("Print n numbers: any suitable permutation.", True, False),
        ("Return any valid schedule.", True, False),
        ("If there are several paths, print the first.", False, False),
        ("There are many cases. Print YES in any case.", False, False),
        ("This is an interactive task (see below).", False, True),
        ("Guess it.\n-----Interaction-----\nAsk.", False, True),
        ("She builds an interactive map. Each interaction costs 1.", False, False),
    ],
)
def test_several_answers_and_interaction(statement, several, interactive):
    assert (bool(on_several_answers(statement)), is_interactive(statement)) == (several, interactive)


@pytest.mark.parametrize(
    ("grader", "leeway", "printed", "expected", "right", "official"),
    [
        ("apps", {}, "NO\nYES\nNO", "YES\nNO\nYES", False, True),
        ("apps", {}, "3 1 2", "1 2 3", False, True),
        ("apps", {}, "1000001", "1000000", False, True),
        ("apps", {}, "0.33333333", "0.333333", True, True),
        ("apps", {}, "1 \n\n2", "1\n2\n", True, True),
        ("apps", BOTH, "0.3331", "0.333333", False, True),
        ("apps", {"any_order": "items"}, "3\n3 1 2", "3\n1 2 3", True, True),
        ("apps", {"any_order": "items"}, "1 2 3\n3", "3\n1 2 3", False, True),
        ("apps", {"any_order": "items"}, "1 2 2", "1 1 2", False, True),
        ("apps", {"any_order": "lines"}, "3 4\n1 2", "1 2\n3 4", True, True),
        ("apps", {"any_order": "lines"}, "2 1\n3 4", "1 2\n3 4", False, True),
        ("livecodebench", BOTH, "1.4142135623730951", "1.414213562373", True, False),
        ("livecodebench", BOTH, "1000000.5", "1000000.0", True, False),
        ("livecodebench", ABSOLUTE, "1000000.5", "1000000.0", False, False),
        ("livecodebench", BOTH, "10000001", "10000000", False, False),
        ("livecodebench", BOTH, "nan", "1.0", False, False),
        ("livecodebench", {}, "0.5000001", "0.5", False, False),
        ("livecodebench", {}, "11", "0011", False, True),
        ("livecodebench", {}, "1.50", "1.5", True, True),
        ("livecodebench", {"trailing_zeros": False}, "1.50", "1.5", False, True),
        ("livecodebench", {"any_case": True}, "YES", "Yes", True, False),
        ("codecontests", {}, "abC", "ABc", False, True),
        ("codecontests", {}, "1\n2", "1 2", True, True),
        ("codecontests", {}, "10000000000000000001", "10000000000000000000", False, True),
    ],
)
def test_the_statement_and_the_grader(grader, leeway, printed, expected, right, official):
    assert right_output(printed, expected, grader, Leeway(**leeway)) == right
    assert grader_accepts(printed, expected, grader) == official


@pytest.mark.parametrize(
    ("leeway", "result", "expected", "right"),
    [
        ({}, [(1, 2)], [[1, 2]], True),
        ({}, [2, 1], [1, 2], False),
        ({}, 0.5000001, 0.5, False),
        (ABSOLUTE, [0.5000001, 2], [0.5, 2.0], True),
        (ABSOLUTE, "0.5", 0.5, False),
        (BOTH, 10**7 + 1, 10**7, False),
        ({"any_order": "items"}, [[2], None, "a", 1], [1, "a", [2], None], True),
        ({"any_order": "items"}, [[1, 2], [1, 2]], [[1, 2], [2, 1]], False),
    ],
)
def test_a_result(leeway, result, expected, right):
    assert right_result(result, expected, Leeway(**leeway)) == right
