"""A model's setup: its engine, and the server flags and files that can change a reply."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from crosstest.generation.engines.vllm import flag_name
from crosstest.generation.models import Model
from crosstest.generation.revisions import sampled_bytes
from crosstest.system.files import digest, visible_files

# Flags that only say how work is shared out, cached or logged. Any other flag is taken to change replies.
_HARMLESS = re.compile(
    r"""(tensor|pipeline|data|decode-context|prefill-context)-parallel-.+ | tp | pp | dp | dcp
    | (no-)?(enable-(expert-parallel | prefix-caching | chunked-prefill) | enforce-eager | async-scheduling)
    | distributed-executor-backend | disable-custom-all-reduce | api-server-count | max-parallel-loading-workers
    | gpu-memory-utilization | kv-cache-memory-bytes | swap-space | cpu-offload-gb | block-size | download-dir
    | allowed-local-media-path | max-num-seqs | max-num-batched-tokens | (.+-)?log(-.+)?""",
    re.VERBOSE,
)
# A `command` may start a wrapper, whose flags name files that it writes. Only these are known to be read.
_READ_IN_A_COMMAND = re.compile(r"config|chat-template|tokenizer|lora-modules|hf-config-path|.+-(plugin|config)")
_SCRIPTS = (".py", ".sh")
_SETTINGS_FILES = (".yaml", ".yml")
_WHOLE_BYTES = 2**26  # more than any tokenizer
# What may be a path inside a value, as in NAME=PATH, in JSON or in a file of further flags.
_PATH = re.compile(r"""(?<=")[^"\n]+(?="\s*[,}\]])|[^\s=,:"'{}\[\]]+""")


class Setup(NamedTuple):
    hash: str
    files: dict[str, str]  # the hash of each file or folder that a flag names


def setup_of(settings: Model, folder: Path, last_seen: Mapping[str, str]) -> Setup:
    """A file counts by its contents, so moving it loses no reply. One that is gone is taken to be as last seen.

    `folder` is where the server starts.
    """
    files: dict[str, str] = {}

    def hash_of(name: str) -> str | None:
        if not re.search(r"[./]", name) or not name.strip("./"):
            return None
        if os.path.exists(path := folder / name):  # noqa: PTH110 (an inline template is too long a name)
            files[name] = ""  # files of flags may name each other
            files[name] = _contents_hash(path)
            if path.suffix in _SETTINGS_FILES and path.is_file():
                named = [word for word in _PATH.findall(path.read_text(errors="replace")) if word not in files]
                files[name] = digest(files[name], [hash_of(word) for word in named])
        elif name in last_seen:
            files[name] = last_seen[name]
        return files.get(name)

    def with_contents(value: str) -> str:
        return hash_of(value) or _PATH.sub(lambda word: hash_of(word[0]) or word[0], value)

    # Where the program is installed differs from node to node.
    program, *arguments = settings.command or [""]
    command = [with_contents(program) if program.endswith(_SCRIPTS) else Path(program).name]
    for flag, values in _flags(arguments):
        read = _READ_IN_A_COMMAND.fullmatch(flag)
        command += [flag, *(with_contents(value) if read or value.endswith(_SCRIPTS) else value for value in values)]
    flags = [(flag, list(map(with_contents, values))) for flag, values in _flags(settings.serve_args)]
    flags.sort(key=lambda flag: flag[0])
    return Setup(digest(settings.engine, settings.trust_remote_code, command, flags), files)


def _flags(arguments: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each flag that can change a reply, with its values. Words before the first flag have an empty name."""
    flags: list[tuple[str, list[str]]] = [("", [])]
    for argument in arguments:
        if re.match("--?[A-Za-z]", argument):
            flags.append((flag_name(argument), argument.split("=", 1)[1:]))
        else:
            flags[-1][1].append(argument)
    # A harmless flag takes at most one value. More words belong to a command that a wrapper starts.
    return ((flag, values) for flag, values in flags if not (_HARMLESS.fullmatch(flag) and len(values) <= 1))


def _contents_hash(path: Path) -> str:
    total = hashlib.sha256()
    for file in visible_files(path) if path.is_dir() else [path] * path.is_file():
        total.update(f"{file.relative_to(path)}\0{file.stat().st_size}\0".encode() + sampled_bytes(file, _WHOLE_BYTES))
    return total.hexdigest()[:32]
