import pytest

from crosstest.syntax.pairs import call_and_expected, sides_by_message


@pytest.mark.parametrize(
    ("case", "sides"),
    [
        ("assert f(1) == 2", ("f(1)", "2")),
        ("assert 2 == f(1), 'why'", ("f(1)", "2")),
        ("assert f(f(1)) is None", ("f(f(1))", "None")),
        ("assert Solution().f(1) == g(2)", ("Solution().f(1)", "g(2)")),
        ("assert g(f(1)) == 2", None),
        ("assert f(1).lower() == 'a'", None),
        ("assert f(1) == f(2)", None),
        ("assert f(1) == 2, f(3)", None),
        ("assert g(1) == 2", None),
    ],
)
def test_a_call_is_named_only_if_the_cell_keeps_its_result(case, sides):
    assert call_and_expected(case, "f") == sides


def test_an_assertion_is_found_by_its_message_unless_that_is_in_doubt():
    test = "def check(f):\n    assert f(1) == [\n        2,\n    ]\n" + "    assert f(\n        3) is None\n" * 2
    test += "    assert f(4) == 5, 'four'\n    assert f(5) == 6, 'same'\n    assert f(6) < 0, 'same'"
    assert sides_by_message(test, "f") == {"assert f(1) == [": ("f(1)", "[2]"), "four": ("f(4)", "5")}
