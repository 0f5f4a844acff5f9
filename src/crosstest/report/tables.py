"""The report's own tables, which say what the scores rest on."""

from crosstest.records.cells import Verdict
from crosstest.records.tables import PAIR, Table, count, number, share, text

REPLIES = Table(
    "replies",
    "Replies",
    "`fewest` and `most` count replies to one task and seed. An empty reply gave no code or no case, and a duplicate "
    "repeats the code of an earlier one. A dash means that the imported file does not say.",
    (
        *PAIR,
        *text("kind"),
        *count("replies", "fewest", "most"),
        *share("truncated", "past_context", "empty", "duplicate"),
    ),
)
VERDICTS = Table(
    "verdicts",
    "Verdicts",
    "The share of each verdict: of programs on the hidden test, and of programs on each distinct generated case. "
    "`failed` is a false assertion, and `rigged` a program that tampered with its test.",
    (*PAIR, *text("test"), *count("cells"), *share(*(verdict.value for verdict in Verdict))),
)
COVERAGE = Table(
    "coverage",
    "Tasks",
    "The dataset's tasks, those the study chose, those the reference check left out, and those scored. Of the last, "
    "untested ones have no generated case, so every selector ties there.",
    (*PAIR, *count("tasks", "chosen", "left_out", "scored", "untested", "overlapping_examples")),
)
LEFT_OUT = Table(
    "left_out",
    "Tasks left out, and why",
    "A task is kept only if its reference passes and a stub fails. These count for no model.",
    text("dataset", "task_id", "reason"),
)
WEAK_TESTS = Table(
    "weak_tests",
    "Tasks that a constant answer passes",
    "A program that gives this answer to every input passes the hidden test. These tasks are still scored.",
    text("dataset", "task_id", "answer"),
)
SEVERAL_ANSWERS = Table(
    "several_answers",
    "Tasks with several right answers",
    "The hidden test expects one of them, so a right program can fail. These tasks are still scored.",
    text("dataset", "task_id", "evidence"),
)
MISSING_LIBRARIES = Table(
    "missing_libraries",
    "Programs that chose a library that the sandbox lacks",
    "They failed the hidden test on an import, and count as wrong. `setting` would add what most of them import.",
    (*PAIR, *count("programs", "failed"), *text("libraries", "setting")),
)
USAGE = Table(
    "usage",
    "Requests, tokens and cost",
    "Of the replies that these results rest on, whenever they were bought. A refused request counts as an empty reply. "
    "A `missing` one failed, is left out of the scores, and is made again by the next run.",
    (
        *PAIR,
        *text("purpose"),
        *count("requests", "prompt_tokens", "reply_tokens", "refused"),
        *number("cost"),
        *count("missing"),
    ),
)
TABLES = (REPLIES, VERDICTS, COVERAGE, LEFT_OUT, WEAK_TESTS, SEVERAL_ANSWERS, MISSING_LIBRARIES, USAGE)
