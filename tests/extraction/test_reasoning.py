import pytest

from crosstest.extraction.programs import extract_program
from crosstest.extraction.reasoning import finished_text, without_drafts
from crosstest.extraction.suites import extract_suite, whole_lines
from crosstest.records.cases import ScriptTest
from crosstest.records.replies import Reply, Sample
from crosstest.records.tasks import Task

TASK = Task(task_id="t", prompt="Write area(a, b).", entry_point="area", test="assert area(2, 3) == 6")
SCRIPT = Task(task_id="s", prompt="Print the product.", entry_point="run", test=ScriptTest(cases=[], count=0))
CODE = "def area(a, b):\n    return a * b\n"
BLOCK = f"```python\n{CODE}```\n"
WRONG = BLOCK.replace("*", "+")
PLAIN_DRAFT = f"A product.\n{BLOCK}For negative sides it"


def program(text, finish_reason="length", **fields):
    return extract_program(TASK, finished_text(Reply(text=text, finish_reason=finish_reason, **fields)), "reply")


def texts(*replies, form="reply"):
    samples = [
        Sample(
            task_id="t",
            kind="program",
            seed=0,
            index=index,
            form=form,
            reply=Reply(text=text, **fields) if form == "reply" else Reply(text=text),
            extra={} if form == "reply" else fields,
        )
        for index, (text, fields) in enumerate(replies)
    ]
    return [sample.reply.text for sample in without_drafts(lambda: samples)]


@pytest.mark.parametrize(
    "text",
    [
        f"Okay, so I need to multiply.\n{BLOCK}That handles the first example, and the",
        f"We need the area. Something like:\n{BLOCK}",
        f"Let me think about it.\n\n{CODE}\nFor zero it gives",
        f"{BLOCK}Wait, what about negative",
        f"A product.\n{BLOCK}That passes. But wait, the sides could",
        f"Alright, the final code is:\n{BLOCK}Let me check it on the",
        f"A sum? Hmm, no. A product:\n```python\n{CODE}",
        f"thought\nA product.\n{BLOCK}For zero",
        f"<ponder>A product.\n{BLOCK}For zero",
        f"<ponder>A product.\n{BLOCK}</ponder>The function is",
        f"<|channel>thought\nA product.\n{BLOCK}For zero",
        f"<|START_THINKING|>A product.\n{BLOCK}For zero",
        f"<mm:think>A product.\n{BLOCK}For zero",
    ],
)
def test_unfinished_reasoning_is_no_answer(text):
    assert program(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        f"{BLOCK}This multiplies the",
        f"Here is the function:\n{BLOCK}Let's test it with",
        f"Okay, here's a function that does it.\n{BLOCK}It multiplies the",
        f"We need to multiply the sides.\n{BLOCK}\n### Explanation\nThe",
        f"Okay, a sum?\n{WRONG}Wait, no.\n\nFinal answer:\n{BLOCK}It multiplies the",
        f"Okay, a sum?\n{WRONG}Wait, no.</think>{BLOCK}It multiplies the",
        f"<ponder>{WRONG}</ponder>{BLOCK}It multiplies the",
        f"<answer>{BLOCK}It multiplies the",
        f"```python\n{CODE}```\n```python\n# Wait, is this right?\nprint(area(1, 2))\n```\nIt prints",
    ],
)
def test_an_answer_that_was_finished_before_the_cut_counts(text):
    assert program(text).strip() == CODE.strip()


def test_a_whole_reply_counts_however_it_is_worded():
    assert program(f"Okay, so.\n{BLOCK}Wait, yes.", "stop").strip() == CODE.strip()


def test_reasoning_that_the_server_set_apart_has_ended():
    text = f"Okay, so.\n{BLOCK}It"
    assert program(text, reasoning="A product.").strip() == CODE.strip()
    assert program(text, reasoning=text) == ""


@pytest.mark.parametrize(("opening", "closing"), [("<|channel>thought\n", "<channel|>"), ("", "<channel|>")])
def test_the_draft_in_a_thought_channel_is_not_taken(opening, closing):
    text = f"{opening}Maybe\n```python\nprint(int(input()) + 2)\n```\nNo.{closing}print(int(input()) * 2)"
    assert extract_program(SCRIPT, text, "reply").strip() == "print(int(input()) * 2)"


@pytest.mark.parametrize(
    ("whole", "kept"),
    [
        ((f"A product.</think>{BLOCK}", {}), ""),
        ((BLOCK, {"reasoning": "A product."}), ""),
        ((f"<think>A product.</think>{BLOCK}", {}), PLAIN_DRAFT),
        ((BLOCK, {}), PLAIN_DRAFT),
    ],
)
def test_a_models_other_replies_show_whether_its_template_opens_the_reasoning(whole, kept):
    assert texts((PLAIN_DRAFT, {"finish_reason": "length"}), whole) == [kept, whole[0]]


@pytest.mark.parametrize("fields", [{}, {"finish_reason": "MAX_TOKENS"}, {"stop_reason": "max_tokens"}])
def test_imported_drafts_are_found_with_or_without_a_finish_reason(fields):
    whole = f"A product.</think>{BLOCK}"
    assert texts((PLAIN_DRAFT, fields), (whole, {}), form="completion") == ["", whole]


def test_a_suite_that_is_cut_in_the_line_where_its_reasoning_ends_has_no_case():
    reply = Reply(text="Say:\nassert area(1, 1) == 2\nNo.</think>assert area(2, 2) ==", finish_reason="length")
    assert extract_suite(TASK, whole_lines(reply), "reply") == []
