"""Real engines with a real model, on the CPU."""

import asyncio
import json
import os
import re
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from crosstest.environments import python_environment
from crosstest.errors import InputError
from crosstest.generation.client import Client, Request
from crosstest.generation.connect import prepare_engine
from crosstest.generation.engines import vllm
from crosstest.generation.models import Model
from crosstest.generation.revisions import known_revision
from crosstest.system.files import PACKAGE, WORKFLOW

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = Request(prompt="Tell me a story.", purpose="program", seed=0, temperature=1, top_p=0.95, max_tokens=12)


def ask_all(store, settings, requests):
    async def run():
        async with Client(store, settings) as client:
            return await asyncio.gather(*map(client.ask, requests))

    return asyncio.run(run())


def check_chat(store, settings):
    """What every engine must do, given a context of 96 tokens."""
    capital = replace(STORY, prompt="What is the capital of France?", temperature=0, max_tokens=32768)
    endless = replace(capital, prompt="Write a long essay on rivers.")
    others = [capital, endless, replace(capital, stop=(" Paris",)), replace(STORY, prompt="word " * 200)]
    replies = ask_all(store, settings, [*others, *(replace(STORY, index=index) for index in range(6))])
    answer, essay, stopped, too_long, *stories = replies
    assert ("Paris" in answer.text, answer.finish_reason) == (True, "stop")
    assert (essay.finish_reason, essay.prompt_tokens + essay.reply_tokens) == ("length", 96)
    assert (stopped.text, stopped.finish_reason) == (answer.text.partition(" Paris")[0], "stop")
    assert (too_long.text, too_long.finish_reason) == ("", "context")
    assert len({story.text for story in stories}) >= 4


@pytest.mark.slow
def test_the_transformers_engine(tmp_path, monkeypatch):
    settings = Model(engine="transformers", model=MODEL, context_length=96)
    weights = prepare_engine(tmp_path / "store", settings).weights
    assert known_revision(tmp_path / "store", settings) == Path(weights).name
    with pytest.raises(InputError, match="neither a folder nor a model"):
        prepare_engine(tmp_path / "store", Model(engine="transformers", model="not/a/name"))

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    check_chat(tmp_path / "store", settings)
    base = Model(engine="transformers", model=weights, chat=False)
    [reply] = ask_all(tmp_path / "store", base, [replace(STORY, prompt="1, 2, 3, 4,", temperature=0)])
    assert reply.text.startswith(" 5, 6")


@pytest.mark.slow
def test_batching_changes_no_token_and_draws_follow_their_settings():
    python = python_environment(WORKFLOW / "envs" / "engines" / "transformers.lock") / "bin" / "python"
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE / "generation" / "engines" / "inside")}
    printed = subprocess.check_output([python, Path(__file__).with_name("decoder_trials.py")], env=environment)
    found = json.loads(printed.splitlines()[-1])
    decoders = {name: trial["decoder"] for name, trial in found["models"].items()}
    assert decoders == {"llama": "Packed", "mistral": "Packed", "gpt2": "Packed", "gemma2": "OneByOne"}
    for trial in found["models"].values():
        assert trial["found"] == trial["expected"]
    # From chances of 0.1, 0.5, 0.15 and 0.25; a temperature of 0.5 squares them.
    assert found["draws"] == {
        "top_p": pytest.approx([0, 2 / 3, 0, 1 / 3], abs=0.03),
        "top_k": pytest.approx([0, 10 / 18, 3 / 18, 5 / 18], abs=0.03),
        "cold": pytest.approx([0.029, 0.725, 0.065, 0.181], abs=0.03),
        "wide": 150,
    }


opt_in = pytest.mark.skipif(not os.environ.get("CROSSTEST_VLLM"), reason="set CROSSTEST_VLLM as docs/models.md says")

PARSE = """
import json, sys
from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.reasoning import ReasoningParserManager
from vllm.utils.argparse_utils import FlexibleArgumentParser

parser, serve = FlexibleArgumentParser(), ServeSubcommand()
serve.subparser_init(parser.add_subparsers(dest="subparser"))
for arguments in json.loads(sys.argv[1]):
    options = parser.parse_args(arguments)
    serve.validate(options)
    assert options.reasoning_parser in ("", *ReasoningParserManager.list_registered())
    print("GPUs:", options.tensor_parallel_size * options.data_parallel_size)
"""


@opt_in
def test_vllm_takes_the_papers_flags():
    chosen = os.environ["CROSSTEST_VLLM"]
    lock = WORKFLOW / "envs" / "engines" / "vllm.lock"
    python = python_environment(lock) / "bin" / "python" if chosen == "gpu" else shlex.split(chosen)[0]
    entries = YAML(typ="safe").load(WORKFLOW / "config" / "paper.yaml")["models"].values()
    data_parallel = {"engine": "vllm", "model": MODEL, "gpus": 2, "serve_args": ["-dp", "2"], "quantization": "fp8"}
    models = [Model(**entry) for entry in (*entries, data_parallel)]
    commands = [vllm.command(model, Path(), "/weights", "/socket")[1:] for model in models]
    printed = subprocess.check_output([python, "-c", PARSE, json.dumps(commands)], text=True)
    assert re.findall(r"GPUs: (\d+)", printed) == [str(model.gpus) for model in models]


@opt_in
def test_real_vllm(tmp_path):
    chosen = os.environ["CROSSTEST_VLLM"]
    launch = {} if chosen == "gpu" else {"command": shlex.split(chosen), "gpus": 0, "dtype": "float32"}
    check_chat(tmp_path / "store", Model(engine="vllm", model=MODEL, context_length=96, **launch))
