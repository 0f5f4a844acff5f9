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
