"""What a model wrote, and the code found in it."""

from typing import Any, Literal

from crosstest.records.cases import SuiteCase
from crosstest.records.views import Record

# reply: a chat model's answer. solution: a whole program, or a raw reply. completion: follows the task's head, or is
# a raw reply. continuation: a base model's text, read as CodeT reads it.
Form = Literal["reply", "solution", "completion", "continuation"]


# The host would not answer this prompt, and said why.
REFUSALS = ("content_filter",)
# A fault of the host left no answer of the model's. Such a reply is never stored, and the next run asks again.
MISSING = "missing"
# In the `extra` of a suite that another model wrote, and paid for.
BORROWED = "borrowed"


class Reply(Record):
    text: str
    reasoning: str = ""
    finish_reason: str = "stop"  # or "length", "repetition", "context" (the prompt did not fit), REFUSALS, MISSING
    prompt_tokens: int = 0
    reply_tokens: int = 0
    logprob: float | None = None  # the mean over its tokens

    @property
    def missing(self) -> bool:
        """Whether this only holds the place of a reply. It is neither right nor wrong, and no score may count it."""
        return self.finish_reason == MISSING


class Sample(Record):
    """A reply and its place in the study."""

    task_id: str
    kind: Literal["program", "suite"]
    seed: int
    index: int  # from 0, within the task, kind and seed
    form: Form
    reply: Reply
    extra: dict[str, Any] = {}  # other fields of an imported row
    stored: tuple[str, str, str] | None = None  # for a long reply, whose texts are left out: its shelf, key and digest


class Program(Record):
    task_id: str
    seed: int
    index: int
    code: str  # a whole module; empty when the reply offers none
    logprob: float | None = None
    missing: bool = False  # its reply is, so it is only counted


class Suite(Record):
    task_id: str
    seed: int
    index: int
    cases: list[SuiteCase]  # each stands alone, with the imports, helpers and fixtures it needs
    missing: bool = False  # its reply is, so it is only counted
