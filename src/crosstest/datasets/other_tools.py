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
from crosstest.system.rows import MAX_DOCUMENT, MAX_RECORD, Row, first_bytes, opening, read_rows, read_text

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile  # Inspect compresses with Zstandard

Fields = dict[str, Any]

_FAULTS = (MISSING, "error", "abort")  # finish reasons of a request that the host gave up on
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
        for result in results:
            statuses = {name: result[name] for name in ("status", "base_status", "plus_status") if name in result}
            yield {"task_id": task_id, "solution": result.get("solution"), **statuses}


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
    if row.get("error") or row["response"]["status_code"] != 200 or row["response"]["body"].get("error"):
        yield {"task_id": row["custom_id"], "custom_id": row["custom_id"], **_NO_REPLY}
        return
    body = row["response"]["body"]
    parts = [part for item in body.get("output", ()) if item["type"] == "message" for part in item["content"]]
    ending = "length" if body.get("status") == "incomplete" else "stop"
    for choice in body.get("choices") or [{"message": {"content": parts}, "finish_reason": ending}]:
        yield {"task_id": row["custom_id"], "custom_id": row["custom_id"], **_choice(choice)}


def _choice(choice: Fields) -> Fields:
    if is_missing(choice):
        return _NO_REPLY
    content = choice["message"].get("content") if "message" in choice else choice["text"]
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] in ("text", "output_text"))
    cut = (choice.get("finish_reason") or choice.get("stop_reason")) in ("length", "max_tokens", "model_length")
    return {"completion": content or "", "finish_reason": "length" if cut else "stop"}


def _lm_evaluation_harness(row: Fields) -> Iterator[Fields]:
    texts = [text for part in row["filtered_resps"] for text in (part if isinstance(part, list) else [part])]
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
        raise ValueError(f"its language is {problem['language']}, and only Python can be run")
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
        lambda row: "custom_id" in row and "response" in row and "task_id" not in row,
        _openai_batch,
    ),
    Format("lm-evaluation-harness", lambda row: "filtered_resps" in row, _lm_evaluation_harness),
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


def sample_rows(path: Path, convert: bool = True) -> Iterator[Row]:
    """The rows of a file or folder. Those of a known tool are converted, and any others are left as they are."""
    for row in _rows(path):
        tool = next((each for each in FORMATS if each.fits(row.fields)), None) if convert else None
        try:
            yield from (Row(row.place, fields) for fields in tool.read(row.fields)) if tool else [row]
        except (KeyError, TypeError, AttributeError, IndexError, ValueError) as error:
            fault = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{row.place}: cannot be read as a file of {tool and tool.name}: {fault}.") from None


def _rows(path: Path) -> Iterator[Row]:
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
        yield from read_rows(path, MAX_DOCUMENT if one_document else MAX_RECORD)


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
