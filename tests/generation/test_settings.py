import pytest
from pydantic import ValidationError

from crosstest.errors import InputError
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.generation.models import Model
from crosstest.generation.prompts import check_prompts, render
from crosstest.generation.questions import reply_form, task_request
from crosstest.generation.settings import Sampling
from crosstest.records.tasks import Task

HOSTED = {"engine": "openai", "model": "m", "url": "http://127.0.0.1:8000/v1"}
SERVED = {"engine": "vllm", "model": "m"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({**HOSTED, "url": "127.0.0.1:8000"}, "not a URL"),
        ({**HOSTED, "url": "http://127.0.0.1:port/v1"}, "not a URL"),
        ({**HOSTED, "url": "http://me:SECRET@127.0.0.1/v1"}, "no password"),
        ({**HOSTED, "url": "http://127.0.0.1/v1?key=SECRET"}, "no password"),
        ({**HOSTED, "url": "http://127.0.0.1/v1/chat/completions"}, "base URL"),
        ({**HOSTED, "key_variable": "sk-SECRET"}, "never the key"),
        ({**HOSTED, "key_variable": "gsk_SECRETab12cd34ef56gh78ij90kl"}, "never the key"),
        ({**HOSTED, "extra": {"n": 4}}, "sets `n` itself"),
        ({**HOSTED, "extra": {"seed": 1}}, "sets `seed` itself"),
        ({**HOSTED, "chat": False, "system": "Hello"}, "no `system`"),
        ({**SERVED, "url": "http://127.0.0.1/v1"}, "`url` is for the openai engine"),
        ({**SERVED, "serve_args": ["--max_model_len=8"]}, "`context_length`"),
        ({**SERVED, "serve_args": ["--api-key", "SECRET"]}, "remove --api-key"),
    ],
)
def test_bad_model_settings(settings, words):
    with pytest.raises(ValidationError) as raised:
        Model(**settings)
    [error] = raised.value.errors()
    assert words in error["msg"]
    assert "SECRET" not in error["msg"]


def test_an_arm_listed_twice():
    with pytest.raises(ValidationError, match="listed twice"):
        Backprompting(arms=[{}, {"memory": "summary"}])


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"programme": "{{ prompt }}"}, "Did you mean 'program'"),
        ({"program": "a\n{{ prompt"}, "prompts.program, line 2"),
        ({"program": "{{ prompt | shout }}"}, "prompts.program, line 1.*shout"),
        ({"program": "{{ promt }}"}, "Did you mean 'prompt'"),
        ({"suite": "{{ reference }}"}, "no value 'reference'"),
        ({"program": "prompts/mine.jinja"}, "uses no value"),
    ],
)
def test_bad_prompts(overrides, words):
    with pytest.raises(InputError, match=words):
        check_prompts(overrides)


@pytest.mark.parametrize("template", ["{{ prompt.nothing }}", "{{ prompt + 1 }}", "{{ prompt.__class__.__mro__ }}"])
def test_a_prompt_that_fails_when_filled_in(template):
    with pytest.raises(InputError, match=r"prompts\.program cannot be filled in"):
        render("program", {"program": template}, prompt="text")


def test_a_tasks_text_is_not_a_template():
    assert render("program", {"program": "<{{ prompt }}>\n"}, prompt="{{ 1 }} & <b>") == "<{{ 1 }} & <b>>"


@pytest.mark.parametrize(
    ("task", "form", "program", "suite"),
    [
        (
            {
                "prompt": "Add one.\n\n```python\nclass S:\n    def f(self):\n```",
                "head": "class S:\n    def f(self):\n",
            },
            "continuation",
            "# Add one.\nclass S:\n    def f(self):\n",
            "# Add one.\nclass S:\n    def f(self):\n        ...\n\n\n# Tests of f\nassert",
        ),
        (
            {"prompt": "Add one.", "preamble": "import math\n", "head": 'def f(x):\n\t"""Add one."""\n\t'},
            "continuation",
            'import math\n\n\ndef f(x):\n\t"""Add one."""\n\t',
            'import math\n\n\ndef f(x):\n\t"""Add one."""\n\t...\n\n\n# Tests of f\nassert',
        ),
        ({"prompt": "Write f."}, "completion", "# Write f.\n", "# Write f.\n\n\n\n# Tests of f\nassert"),
    ],
)
def test_what_a_base_model_continues(task, form, program, suite):
    task, base = Task(task_id="t", entry_point="f", test="", **task), Model(**SERVED, chat=False)
    requests = [task_request(task, kind, base, Sampling(), {}) for kind in ("program", "suite")]
    assert [request.prompt for request in requests] == [program, suite]
    assert reply_form(task, "program", base) == form
    assert ("\ndef " in requests[0].stop) == (form == "continuation")
