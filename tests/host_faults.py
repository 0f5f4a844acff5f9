"""The ways in which hosts fail for a moment. Each takes the right reply, and gives what is sent in its place."""

import json

from aiohttp import web
from standin import DROP, Answer, Refusal

USAGE = {"prompt_tokens": 10, "completion_tokens": 5}


def sent(body, status=200):
    return web.json_response(body, status=status)


def cut(right, **choice):
    return sent({"choices": [{"message": {"content": right[: len(right) // 2]}, **choice}], "usage": USAGE})


def from_provider(code, raw, status=200):
    """As OpenRouter passes an error on."""
    return sent({"error": {"code": code, "message": "Provider returned error", "metadata": {"raw": raw}}}, status)


FAULTS = {
    "wrapped 429": lambda right: web.json_response({"error": {"code": 429}}, headers={"Retry-After": "0.01"}),
    "wrapped 502": lambda right: from_provider(502, "upstream connect error"),
    "wrapped 503 as text": lambda right: sent({"error": {"code": "503", "message": "max_tokens worker crashed"}}),
    "502 inside a 400": lambda right: from_provider(400, '{"error": {"code": 502, "message": "content filter"}}', 400),
    "error with no status": lambda right: sent({"error": "Oops"}),
    "no choices": lambda right: sent({"choices": [], "prompt_filter_results": [{"content_filter_results": {}}]}),
    "null content": lambda right: Answer(None),
    "blank content": lambda right: Answer("\n"),
    "error in the choice": lambda right: cut(right, finish_reason="stop", error={"message": "Stream broke"}),
    "null finish reason": lambda right: cut(right, finish_reason=None),
    "no finish reason": lambda right: cut(right),
    "unknown finish reason": lambda right: cut(right, finish_reason="network_error"),
    "provider's finish reason": lambda right: cut(right, finish_reason="stop", native_finish_reason="error"),
    "abort": lambda right: cut(right, finish_reason="abort"),
    "499": lambda right: Refusal(499, "Client closed request"),
    "424": lambda right: Refusal(424, "Failed dependency"),
    "503": lambda right: Refusal(503),
    "cut JSON": lambda right: web.Response(text=json.dumps({"choices": [{"message": {"content": right}}]})[:-20]),
    "empty body": lambda right: web.Response(),
    "dropped": lambda right: DROP,
    "took too long": lambda right: Refusal(400, "The upstream request took too long"),
    "could not finish": lambda right: Refusal(400, "Could not finish the request"),
    "moderation down": lambda right: Refusal(403, "moderation service unavailable"),
    "filter down": lambda right: Refusal(400, "The content filter timed out"),
    "unknown 400": lambda right: Refusal(400, "Something went wrong"),
}
