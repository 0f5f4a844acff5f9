import json

import pytest

from crosstest.generation.models import Model
from crosstest.generation.serving import weights_in
from crosstest.generation.setups import setup_of


@pytest.fixture
def setup(tmp_path):
    def setup(*serve_args, seen=None, **keys):
        model = Model(**{"engine": "vllm", "model": "m", "serve_args": list(map(str, serve_args))} | keys)
        return setup_of(model, tmp_path, seen or {})

    return setup


@pytest.mark.parametrize(
    "flags",
    ["-tp 4", "--pipeline_parallel_size=2", "--enforce-eager --max-num-seqs 8", "--uvicorn-log-level warning"],
)
def test_harmless_flags_change_nothing(setup, flags):
    assert setup(*flags.split()) == setup()


def test_all_other_flags_count_however_they_are_spelled(setup):
    flags = [
        "",
        "--reasoning-parser a",
        "--reasoning-parser b",
        "--kv-cache-dtype fp8",
        "--logits-processors x",
        "--new",
    ]
    hashes = [setup(*each.split()).hash for each in flags]
    hashes += [setup(**keys).hash for keys in ({"engine": "transformers"}, {"trust_remote_code": True})]
    hashes += [setup(command=["vllm", "serve", "--tokenizer-mode", mode]).hash for mode in "ab"]
    assert len(set(hashes)) == len(hashes)
    assert setup("--a", "1", "--b_c=2") == setup("--b-c", "2", "--a=1")
    assert setup(command=["/a/vllm", "serve"]) == setup(command=["/b/vllm", "serve"])


@pytest.mark.parametrize(
    "arguments",
    [
        lambda file: ["--chat-template", file],
        lambda file: [f"--chat-template={file}"],
        lambda file: ["--lora-modules", f"name={file.parent}"],
        lambda file: ["--lora-modules", json.dumps({"name": "n", "path": str(file.parent)})],
    ],
)
@pytest.mark.parametrize("key", ["serve_args", "command"])
def test_a_named_file_counts_by_its_contents(setup, tmp_path, arguments, key):
    def with_file(file, seen=None):
        return setup(**{key: ["vllm"] * (key == "command") + list(map(str, arguments(file)))}, seen=seen)

    files = [tmp_path / folder / "t.jinja" for folder in "abc"]
    for file, text in zip(files, ("one", "one", "two"), strict=True):
        file.parent.mkdir()
        file.write_text(text)
    first, moved, other = map(with_file, files)
    assert first.hash == moved.hash != other.hash
    files[0].unlink()
    files[0].parent.rmdir()
    assert with_file(files[0], first.files) == first


def test_a_file_of_flags_counts_with_the_files_that_it_names(setup, tmp_path):
    (tmp_path / "flags.yaml").write_text(f"chat-template: {tmp_path}/t.jinja\nconfig: flags.yaml\n")
    hashes = set()
    for text in ("one", "two"):
        (tmp_path / "t.jinja").write_text(text)
        hashes.add(setup("--config", "flags.yaml").hash)
    assert len(hashes) == 2


@pytest.mark.parametrize(
    ("listed", "weights"),
    [
        ([{"id": "m", "root": "/w/a", "created": 1}], "/w/a"),
        ([{"id": "m", "root": "/lora", "parent": "b"}, {"id": "b", "root": "/w"}], "/lora on /w"),
        ([{"id": "m", "root": "m"}], ""),
        ([{"id": "m", "created": 5}], ""),
        ([{"id": "other", "root": "/w"}], None),
        ([{"id": "a.gguf", "owned_by": "llamacpp", "meta": {"size": 3}}], 'a.gguf {"size": 3}'),
    ],
)
def test_what_a_list_of_models_says(listed, weights):
    assert weights_in(listed, "m") == weights
