"""Reasoning that was cut off, and has no marker to show it. docs/samples.md gives the rules.

A chat template can open the reasoning in the prompt. A reply that never closes it then looks like a plain answer.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from crosstest.extraction.answers import reasoning_markers
from crosstest.records.replies import Reply, Sample
from crosstest.syntax.parsing import parse

_CUT = ("length", "repetition", "max_tokens", "max_output_tokens", "model_length", "incomplete")
_ENDING_FIELDS = ("finish_reason", "stop_reason", "done_reason")
_REASONING_FIELDS = ("reasoning", "reasoning_content", "thinking")
_NEARLY_ALL = 0.9

_UNKNOWN_TAG = re.compile(r"\s*<(?!(?:answer|code|pre|python|solution|response|output|result|p|s|bos)>)([\w:-]+)>")
_CODE = re.compile(
    r"```.*?(?:(?P<closed>```)|\Z)|^(?:def|class) [^\n]*(?:\n(?:[ \t][^\n]*)?$)*", re.DOTALL | re.MULTILINE
)
_THINKS_ALOUD = re.compile(
    r"""\W*(?:(?:okay|ok|alright|all\ right|so|well|right|got\ it)[,.](?!\ here)|hm+\b|maybe\b|thinking\b|thought\n
    |(?:first,?\ )?(?:i|we)\ (?:need|have|must|should|want|are\ given|are\ asked)\b|the\ user\b
    |let(?:\ me|'s|\ us)\ (?:think|see|try|figure|work|reason|consider)\b
    |here(?:'s|\ is|\ are)\ (?:a|my)\ (?:thinking|thought|reasoning)|[^\n]{0,40}\b(?:draft|attempt|candidate|idea)\b
    |嗯|好的\uff0c我|首先\uff0c我|我们?需要)""",
    re.VERBOSE | re.IGNORECASE,
)
_DOUBTS = re.compile(
    r"""(?:^|[.!?:]\ )(?:(?:but|oh|no),?\ )?(?:wait\ ?[,.!—-]|hm+\b|hold\ on\b|actually,|no,)|\bbut\ wait\b
    |\bi(?:'m|\ am)\ not\ sure\b|\blet\ me\ (?:re-?think|reconsider|re-?check|double-check|think)\b|等等\uff0c""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_CHECKS = re.compile(r"\blet(?: me|'s| us) (?:also |now )?(?:check|test|verify|trace|try|see)\b", re.IGNORECASE)
_PRESENTS = re.compile(
    r"""\bfinal\ (?:answer|solution|code|program|response|implementation)\b
    |^[\#*\ ]+(?:solution|answer)\b|\bhere(?:'s|\ is)\ the\ (?!draft|first)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_EXPLAINS = re.compile(r"[\s#*-]*(?:explanation|how it works|(?:time )?complexity)\b", re.IGNORECASE)


def finished_text(reply: Reply, always_reasons: bool = False) -> str:
    """A reply's text, or "" if it ended while the model was still reasoning."""
    text, cut = reply.text, reply.finish_reason in _CUT
    if reply.reasoning.strip():  # the server told the two apart, unless it gave the same words as both
        return "" if cut and text.strip() == reply.reasoning.strip() else text
    if not (cut or always_reasons):
        return text
    markers = reasoning_markers(text)
    if "close" in markers or "final" in markers or parse(text):
        return text
    if always_reasons:
        return "" if cut or _reads_as_reasoning(text) else text
    if markers:
        return text
    if tag := _UNKNOWN_TAG.match(text):
        return text.partition(f"</{tag[1]}>")[2]
    return "" if _reads_as_reasoning(text) else text


def without_drafts(read: Callable[[], Iterable[Sample]]) -> Iterator[Sample]:
    """One model's samples, with unfinished reasoning emptied. They are read twice, since they may not fit in memory."""
    habit = _always_reasons(_reply_of(sample) for sample in read() if sample.form != "continuation")
    for sample in read():
        if sample.form != "continuation" and (text := finished_text(_reply_of(sample), habit)) != sample.reply.text:
            yield sample.model_copy(update={"reply": sample.reply.model_copy(update={"text": text})})
        else:
            yield sample


def _always_reasons(replies: Iterable[Reply]) -> bool:
    """Whether a model's replies show that each starts inside its reasoning, with no marker to open it."""
    reasoned = known = 0
    for reply in replies:
        markers = reasoning_markers(reply.text)
        unopened = bool(reply.reasoning.strip()) or markers[:1] in (["close"], ["final"])
        reasoned += unopened
        known += unopened or bool(markers) or (reply.finish_reason == "stop" and bool(reply.text.strip()))
    return reasoned > 0 and reasoned >= _NEARLY_ALL * known


def _reply_of(sample: Sample) -> Reply:
    """A sample's reply, with what an imported row says of its reasoning and its end under other tools' names."""
    reply, fields = sample.reply, sample.extra
    endings = [fields[name].lower() for name in _ENDING_FIELDS if isinstance(fields.get(name), str)]
    reasoning = next((fields[name] for name in _REASONING_FIELDS if isinstance(fields.get(name), str)), "")
    cut = any(ending in _CUT for ending in endings) or fields.get("truncated") is True
    if not endings and not cut and sample.form in ("completion", "solution") and not reply.reply_tokens:
        cut = _stops_mid_sentence(reply.text)
    if not (cut or reasoning):
        return reply
    update = {"reasoning": reply.reasoning or reasoning, "finish_reason": "length" if cut else reply.finish_reason}
    return reply.model_copy(update=update)


def _stops_mid_sentence(text: str) -> bool:
    """For a file that does not say how a reply ended."""
    last = text.rstrip().rpartition("\n")[2]
    return "```" in text and "```" not in last and not re.search(r"[.!?>\]*\u3002]\W*$", last[-20:])


def _reads_as_reasoning(text: str) -> bool:
    """Whether the model was still weighing its last code, or had not yet offered it as the answer."""
    text = text.replace("\u2019", "'")
    code = list(_CODE.finditer(text))
    whole = [each for each in code if each["closed"]] or code
    if not whole:
        return bool(_THINKS_ALOUD.match(text) or _DOUBTS.search(text))
    before, after = (_CODE.sub("\n", part) for part in (text[: whole[-1].start()], text[whole[-1].end() :]))
    if _DOUBTS.search(after):
        return True
    if not (_THINKS_ALOUD.match(before) or _DOUBTS.search(before)):
        return False
    introduction = "\n".join(before.strip().split("\n")[-3:])[-200:]
    return not _EXPLAINS.match(after) and (not _PRESENTS.search(introduction) or bool(_CHECKS.search(after)))
