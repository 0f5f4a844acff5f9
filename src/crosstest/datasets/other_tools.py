"""The files that other harnesses write, as rows of `task_id`, the code, and that tool's verdict if it gave one.

FORMATS is the table of them. docs/samples.md lists them for users.
"""

import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosstest.errors import InputError
from crosstest.records.replies import MISSING
from crosstest.system.bad_rows import BadRows, noted_in
from crosstest.system.rows import MAX_DOCUMENT, MAX_RECORD, Row, first_bytes, opening, read_rows, read_text

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile  # Inspect compresses with Zstandard

Fields = dict[str, Any]

_FAULTS = (MISSING, "error", "abort")  # finish reasons of a request that the host gave up on
_TOKEN_COUNTS = {
    "prompt_tokens": "prompt_tokens",
    "input_tokens": "prompt_tokens",
    "completion_tokens": "reply_tokens",
    "output_tokens": "reply_tokens",
}
_NO_REPLY = {"completion": "", "finish_reason": MISSING}


def is_missing(fields: Fields) -> bool:
    """Whether a row stands for a request that failed, and so holds no answer of the model's."""
    return fields.get("finish_reason") in _FAULTS


class Place(NamedTuple):
    """Stands for the id in a file that has only an order."""

    number: int
    of: int


def _evalplus(document: Fields) -> Iterator[Fields]:
    for task_id, results in document["eval"].items():
        if isinstance(results, dict):
            yield from ({"task_id": task_id, **result} for result in _older_evalplus(results))
            continue
        for result in results:
            statuses = {name: result[name] for name in ("status", "base_status", "plus_status") if name in result}
            yield {"task_id": task_id, **({"solution": result["solution"]} if "solution" in result else {}), **statuses}


def _older_evalplus(results: Fields) -> Iterator[Fields]:
    """A task has a list of statuses for each set of inputs, and seldom the code."""
    words = {"success": "pass", "failed": "fail", "timed out": "timeout"}
    columns = {
        f"{name}_status": [words.get(status, status) for status, _ in results[name]]
        for name in ("base", "plus")
        if name == "base" or results.get(name)
    } | ({"solution": results["files"]} if results.get("files") else {})
    for values in zip(*columns.values(), strict=True):
        yield dict(zip(columns, values, strict=True))


def _inspect(log: Fields) -> Iterator[Fields]:
    for sample in sorted(log["samples"], key=lambda sample: sample.get("epoch", 1)):
        if sample.get("error") and not sample["output"]["choices"]:
            yield {"task_id": sample["id"], **_NO_REPLY}
            continue
        score = next((score["value"] for score in (sample.get("scores") or {}).values()), None)
        for number, choice in enumerate(sample["output"]["choices"] or [{"text": ""}]):
            reply = _choice(choice)
            attached = (sample.get("attachments") or {}).get(reply["completion"].removeprefix("attachment://"))
            verdict = {"passed": score in ("C", 1)} if score in ("C", "I", 0, 1) and not number else {}
            yield {"task_id": sample["id"], **reply, **({"completion": attached} if attached else {}), **verdict}


def _openai_batch(row: Fields) -> Iterator[Fields]:
    ids, response = {"task_id": row["custom_id"], "custom_id": row["custom_id"]}, row.get("response") or {}
    body = response["body"] if isinstance(response.get("body"), dict) else {}
    failed = row.get("error") or response.get("status_code", 200) != 200
    if failed or body.get("error") or body.get("status") in ("failed", "cancelled") or not _has_reply(body):
        yield ids | _NO_REPLY
        return
    parts = [part for item in body.get("output", ()) if item["type"] == "message" for part in item["content"]]
    ending = "length" if body.get("status") == "incomplete" else "stop"
    usage = body.get("usage") or {}
    # The counts are those of the whole request, so they go with its first choice.
    tokens = {ours: usage[name] for name, ours in _TOKEN_COUNTS.items() if name in usage}
    for choice in body.get("choices") or [{"message": {"content": parts}, "finish_reason": ending}]:
        yield ids | _choice(choice) | tokens
        tokens = {}


def _has_reply(body: Fields) -> bool:
    return bool(body.get("choices")) or "output" in body


def _choice(choice: Fields) -> Fields:
    if is_missing(choice):
        return _NO_REPLY
    content = choice["message"].get("content") if "message" in choice else choice["text"]
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] in ("text", "output_text"))
    cut = (choice.get("finish_reason") or choice.get("stop_reason")) in ("length", "max_tokens", "model_length")
    return {"completion": content or "", "finish_reason": "length" if cut else "stop"}


def _lm_evaluation_harness(row: Fields) -> Iterator[Fields]:
    """The raw replies, since that tool's own extraction loses right programs."""
    replies = row.get("resps") or row["filtered_resps"]
    texts = [text for part in replies for text in (part if isinstance(part, list) else [part])]
    score = row.get("pass@1", row.get("pass_at_1"))  # a mean, which gives each verdict only if it is 0 or 1
    for text in texts:
        yield {
            "task_id": row["doc"]["task_id"],
            "completion": text,
            **({"passed": score == 1} if score in (0, 1) else {}),
        }


def _opencompass(predictions: Fields) -> Iterator[Fields]:
    for key, entry in predictions.items():
        named = re.fullmatch(r"[\w/.-]{1,80}", str(entry.get("gold") or ""))  # for MBPP it is the test
        yield {
            "task_id": entry["gold"] if named else Place(int(key), len(predictions)),
            "completion": entry["prediction"],
        }


def _multipl_e(problem: Fields) -> Iterator[Fields]:
    if problem["language"] not in ("py", "python"):
        raise InputError(f"its language is {problem['language']}, and only Python can be run")
    task_id = "/".join(problem["name"].split("_")[:2])
    for completion in problem.get("completions", ()):
        yield {"task_id": task_id, "solution": problem["prompt"] + completion}
    for result in problem.get("results", ()):
        program = result["program"].removesuffix("\n" + problem["tests"])
        yield {"task_id": task_id, "solution": program, "passed": result["status"] == "OK"}


def _livecodebench(row: Fields) -> Iterator[Fields]:
    column, name = ("code_list", "solution") if row.get("code_list") else ("output_list", "completion")
    for number, text in enumerate(row.get(column) or [""]):
        verdict = {"passed": bool(row["graded_list"][number])} if row.get("graded_list") else {}
        yield {"task_id": row["question_id"], name: text, **verdict}


def _mapcoder(row: Fields) -> Iterator[Fields]:
    verdict = {"passed": row["is_solved"]} if "is_solved" in row else {}
    yield {"task_id": row.get("task_id") or row["name"], "solution": row["source_code"], **verdict}


class Format(NamedTuple):
    name: str
    fits: Callable[[Fields], object]
    read: Callable[[Fields], Iterator[Fields]]


FORMATS = (
    Format("Inspect", lambda row: "eval" in row and isinstance(row.get("samples"), list), _inspect),
    Format("EvalPlus", lambda row: isinstance(row.get("eval"), dict), _evalplus),
    Format(
        "OpenAI's batch API",
        lambda row: "custom_id" in row and {"response", "error"} & set(row) and "task_id" not in row,
        _openai_batch,
    ),
    Format(
        "lm-evaluation-harness",
        lambda row: "filtered_resps" in row or {"resps", "doc"} <= set(row),
        _lm_evaluation_harness,
    ),
    Format("OpenCompass", lambda row: row and all(map(str.isdecimal, row)), _opencompass),
    Format(
        "MultiPL-E",
        lambda row: "language" in row and "name" in row and {"completions", "results"} & set(row),
        _multipl_e,
    ),
    Format(
        "LiveCodeBench", lambda row: "question_id" in row and {"code_list", "output_list"} & set(row), _livecodebench
    ),
    Format("MapCoder", lambda row: "source_code" in row and "name" in row, _mapcoder),
)


def sample_rows(path: Path, convert: bool = True, bad: BadRows | None = None) -> Iterator[Row]:
    """The rows of a file or folder. Those of a known tool are converted, and any others are left as they are."""
    first_filter = None
    for row in _rows(path, bad):
        tool = next((each for each in FORMATS if each.fits(row.fields)), None) if convert else None
        if tool and "resps" in row.fields:  # lm-evaluation-harness repeats its replies for each of its filters
            first_filter = first_filter or row.fields.get("filter")
            if row.fields.get("filter") != first_filter:
                continue
        with noted_in(bad):
            yield from _converted(row, tool) if tool else [row]


def _converted(row: Row, tool: Format) -> Iterator[Row]:
    try:
        yield from (Row(row.place, fields) for fields in tool.read(row.fields))
    except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else "a field has another form than that tool's"
        said = error if isinstance(error, InputError) else fault
        raise InputError(f"{row.place}: cannot be read as a file of {tool.name}: {said}.") from None


def _rows(path: Path, bad: BadRows | None) -> Iterator[Row]:
    if path.is_dir():
        yield from _folder(path)
    elif first_bytes(path).startswith(b"PK") and (log := _inspect_archive(path)):
        yield Row(str(path), log)
    elif first_bytes(path).startswith((b"PK", b"PAR1", b"\xd0\xcf")):
        yield from read_rows(path)
    elif (start := opening(path)).startswith("[["):
        yield from _lists_in_order(path)
    else:
        one_document = start.startswith(('{"0":', '{"date":', '{"version":', '{"eval":'))
        yield from read_rows(path, MAX_DOCUMENT if one_document else MAX_RECORD, bad)


def _lists_in_order(path: Path) -> Iterator[Row]:
    """bigcode-evaluation-harness's generations: a list of programs for each task."""
    try:
        lists = json.loads(read_text(path).lstrip("\ufeff"))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}). Check that the file is whole.") from None
    for number, programs in enumerate(lists):
        yield Row(f"{path}: list {number + 1}", {"task_id": Place(number, len(lists)), "solution": programs})


def _inspect_archive(path: Path) -> Fields | None:
    """None for any other ZIP file, such as Excel's."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in dict.fromkeys(archive.namelist()) if re.fullmatch(r"samples/.*\.json", name)]
            if any(archive.getinfo(name).file_size > MAX_DOCUMENT for name in names):
                raise ValueError(f"a sample has over {MAX_DOCUMENT:,} bytes")
            samples = (json.loads(archive.read(name)) for name in names)
            kept = [sample | {"events": None, "messages": None} for sample in samples]
    except (zipfile.BadZipFile, ValueError, TypeError, NotImplementedError, EOFError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Check that the file is whole.") from None
    return {"eval": {}, "samples": kept} if kept else None


def _folder(folder: Path) -> Iterator[Row]:
    """EvalPlus's layout, HumanEval_0/0.py, or MultiPL-E's, with a JSON file for each task."""

    def natural(path: Path) -> list[Any]:
        parts = re.split("([0-9]+)", str(path.relative_to(folder)))
        return [int(part) if position % 2 else part for position, part in enumerate(parts)]

    programs = sorted(folder.glob("[!.]*/[!.]*.py"), key=natural)
    for path in programs:
        yield Row(str(path), {"task_id": path.parent.name, "solution": read_text(path)})
    files = [] if programs else [*folder.glob("[!.]*.json"), *folder.glob("[!.]*.json.gz")]
    # A task's file of results repeats its programs, with their verdicts.
    judged = {path.name.partition(".")[0] for path in files if ".results." in path.name}
    for path in sorted(files, key=natural):
        if ".results." in path.name or path.name.partition(".")[0] not in judged:
            yield from read_rows(path, MAX_DOCUMENT)
