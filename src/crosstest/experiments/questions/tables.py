"""The tables of questions."""

from crosstest.records.tables import PAIR, Table, count, flag, share, text

_SEEN = "Rows with a question have seen the reference."

SCORES = Table(
    "questions",
    "pass@1 by the number of questions",
    f"{_SEEN} A task stops asking once its remaining programs agree.",
    (*PAIR, *text("selector"), *count("questions"), *share("pass_at_1", interval=True)),
)
OVERLAP = Table(
    "questions_overlap",
    "Questions whose call is in the hidden test, and the others",
    f"{_SEEN} A task is `overlapping` from its first such question on, and has then seen part of the hidden test too. "
    "`before` is the same tasks' pass@1 with no question.",
    (
        *PAIR,
        *text("selector"),
        *count("questions"),
        *text("overlap"),
        *count("tasks"),
        *share("before", "pass_at_1"),
        *share("gain", interval=True),
    ),
)
ASKED = Table(
    "questions_asked",
    "Every question",
    "`programs` is how many were left after it. One that the reference rejects counts as asked, and drops none.",
    (
        *PAIR,
        *text("task_id"),
        *count("seed", "question"),
        *text("call", "answer"),
        *flag("rejected", "in_hidden_test"),
        *count("programs"),
    ),
)
TABLES = (SCORES, OVERLAP, ASKED)
