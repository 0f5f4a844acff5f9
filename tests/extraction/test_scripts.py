import pytest

from crosstest.extraction import scripts
from crosstest.extraction.programs import extract_program
from crosstest.records.cases import InputOutput
from crosstest.records.tasks import Task

SCRIPT = 'def main():\n    print(int(input()) * 2)\n\nif __name__ == "__main__":\n    main()\n'


@pytest.mark.parametrize(
    "reply",
    [
        SCRIPT,
        f"We use input() and print().\n```python\n{SCRIPT}```\nFor example:\n```\n3\n```\nOutput:\n```\n6\n```",
        f"<think>\n```python\nprint(input())\n```</think>```python\n{SCRIPT}",
        f"A draft:\n```python\nprint(input())\n```\nBetter:\n```py\n{SCRIPT}```\nTry it:\n```python\nprint(main)\n```",
        f"Here is the program.\n\n{SCRIPT}\nIt doubles the number.",
        f"{SCRIPT}<|im_end|>",
    ],
)
def test_the_whole_script_is_kept(reply):
    assert scripts.program(reply, "reply") == SCRIPT


def fenced(*blocks, between="Next:"):
    return f"\n{between}\n".join(f"```python\n{block.strip()}\n```" for block in blocks)


def lines(text):
    return [line for line in text.split("\n") if line]


AREA = "def area(a, b):\n    return a * b\n"
DRIVER = "a, b = map(int, input().split())\nprint(area(a, b))\n"
MAIN, GUARD = SCRIPT.split("\n\n")


@pytest.mark.parametrize("program", [SCRIPT, AREA + DRIVER])
@pytest.mark.parametrize(
    "aside",
    [
        'import io, sys\nsys.stdin = io.StringIO("2 2")\nmain()\nprint("should be 4")',
        'from unittest.mock import patch\nwith patch("builtins.input", lambda: "2"):\n    print(input())',
        'import subprocess\nprint(subprocess.run(["python", "a.py"], input="2").stdout)',
        "import sys\ninput = sys.stdin.readline\nprint = sys.stdout.write",
        "import sys\ndata = sys.stdin.read().split()\nsys.stdout.write(str(answer))",
        "print(area(2, 3))  # 6",
    ],
)
def test_a_self_test_or_a_tip_is_not_the_program(program, aside):
    assert scripts.program(fenced(program, aside), "reply") == program


@pytest.mark.parametrize(
    ("blocks", "wanted"),
    [
        ((SCRIPT, "print(int(input()) * 2)  # the key line"), SCRIPT),
        ((AREA + DRIVER, DRIVER), AREA + DRIVER),
        ((AREA, DRIVER), AREA + DRIVER),
        ((DRIVER, AREA), AREA + DRIVER),
        ((AREA + "print(area(2, 3))", DRIVER), AREA + DRIVER),
        ((MAIN, GUARD), SCRIPT),
        ((MAIN, GUARD, 'import io, sys\nsys.stdin = io.StringIO("2")\nmain()'), SCRIPT),
        (("import sys\ninput = sys.stdin.readline", "print(input(), file=sys.stdout)"), None),
        (("from math import *", "print(gcd(4, int(input())))"), None),
        (("import math", "K = 2", "def f(n):\n    return math.gcd(n, K)", "print(f(int(input())))"), None),
        (("n = int(input())\na = []", "for _ in range(n):\n    a.append(input())", "a.sort()", "print(a)"), None),
        ((AREA.replace("*", "+") + DRIVER, AREA), AREA + DRIVER),
        ((AREA + DRIVER + "print(a)", AREA + DRIVER), AREA + DRIVER),
        ((AREA + "print(area(input(), 1))", DRIVER), AREA + DRIVER),
        (("import sys\ninput = sys.stdin.readline\nprint(input())", "print(input() * 2)"), "print(input() * 2)"),
    ],
)
def test_blocks_are_joined_to_the_one_that_uses_them(blocks, wanted):
    assert lines(scripts.program(fenced(*blocks), "reply")) == lines(wanted or "\n".join(blocks))


def test_a_short_tip_that_would_run_is_known_by_its_introduction():
    reply = fenced(SCRIPT, "import sys\nprint(sys.stdin.readline())", between="For faster input, use:")
    assert scripts.program(reply, "reply") == SCRIPT


@pytest.mark.parametrize("reply", ["", "Sorry", "I cannot do that.", "```cpp\nint main() { return 0; }\n```"])
def test_no_script(reply):
    assert scripts.program(reply, "reply") == ""


@pytest.mark.parametrize(
    "reply",
    [
        '```python\nassert run("1 2\\n") == "3\\n"\nassert run("cut',
        'def test_it():\n    given = "1 2"\n    assert run(given).strip() == "3\\n".strip()',
        'Tests:\n```json\n[{"input": "1 2", "output": "3\\n"}, {"input": "cut',
        "**Input:**\n```\n1 2\n```\n**Expected Output:**\n```\n3\n```",
        "Input: 1 2\nOutput: 3\n\nThat is all.",
    ],
)
def test_pairs_however_they_are_written(reply):
    assert scripts.cases(reply) == [InputOutput("1 2\n", "3\n")]


HEAD = 'def f(x):\n    """Same."""\n'
TASK = Task(task_id="t", prompt=HEAD, head=HEAD, entry_point="f", test="")
WHOLE = "def f(x):\n    return 'a'"
ENDS = ["<eos>", "<EOT>", "<end_of_turn>", "<|eot_id|>", "<|im_end|>", "</s>", "<|return|>", "[|endofturn|]", "[e~["]


@pytest.mark.parametrize(
    "reply",
    [
        f"[BEGIN]\n{WHOLE}\n[DONE]\nYou are an expert.\n[BEGIN]\ndef f(x): return 0\n[DONE]",
        f"[BEGIN]\n '{WHOLE}' \n[DONE]\n",
        f"[BEGIN] {WHOLE!r} [DONE]",
        f"{WHOLE}[DONE]",
        *(WHOLE + end for end in ENDS),
    ],
)
def test_markers_and_end_tokens_are_no_part_of_a_program(reply):
    assert extract_program(TASK, reply, "completion").strip() == WHOLE


@pytest.mark.parametrize(
    "code", ["DONE = 0\ndef f(x):\n    return x[DONE]\n", 'def f(x):\n    return """\n[DONE]\n<eos>"""\n']
)
def test_a_programs_own_markers_stay(code):
    assert extract_program(TASK, code, "completion") == code
