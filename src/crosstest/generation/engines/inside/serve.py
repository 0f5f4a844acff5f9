"""The `transformers` engine: as much of the OpenAI protocol as crosstest's client speaks, on a unix socket."""

import argparse
import asyncio
import secrets
import threading
from typing import TYPE_CHECKING, Any

import torch
from aiohttp import web
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

if TYPE_CHECKING:
    from crosstest.generation.engines.inside.batching import Batcher, BatchRow
    from crosstest.generation.engines.inside.decoders import best_decoder
else:
    from batching import Batcher, BatchRow
    from decoders import best_decoder

_FIELDS = {"model", "messages", "prompt", "seed", "temperature", "top_p", "max_tokens", "stop"}
_EXTRA_FIELDS = {"top_k", "chat_template_kwargs"}


class LoadedModel:
    def __init__(self, options: argparse.Namespace) -> None:
        trust = {"trust_remote_code": options.trust_remote_code}
        # Most CPUs only emulate the 16-bit types, many times slower.
        dtype = {"auto": "float32", "half": "float16", "float": "float32"}.get(options.dtype, options.dtype)
        model = AutoModelForCausalLM.from_pretrained(options.weights, dtype=dtype, **trust).eval()
        self._tokenizer = AutoTokenizer.from_pretrained(options.weights, **trust)
        own_limit = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        self._context = min(filter(None, (options.context_length, own_limit)), default=32768)
        ends = model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id}
        decoder = best_decoder(model)
        self.batcher = Batcher(decoder, self._ends, self._decode)
        print(f"Loaded in {dtype}, with a context of {self._context} and the {type(decoder).__name__} decoder.")

    async def complete(self, request: web.Request) -> web.Response:
        body = await request.json()
        try:
            row = self._row(body)
        except (ValueError, TypeError, TemplateError) as error:
            return web.json_response({"error": {"message": str(error)}}, status=400)
        self.batcher.arrivals.put(row)
        finish_reason = await asyncio.wrap_future(row.finish_reason)
        # Decoded alone, a continuation can lose its first space, and with it its indentation.
        before = [] if "messages" in body else row.prompt[-4:]
        written = [token for token in row.reply if token not in self._ends]
        text = self._decode(before + written).removeprefix(self._decode(before))
        text = text[: min((text.index(stop) for stop in row.stop if stop in text), default=None)]
        choice = {"message": {"role": "assistant", "content": text}} if "messages" in body else {"text": text}
        usage = {"prompt_tokens": len(row.prompt), "completion_tokens": len(row.reply)}
        return web.json_response({"choices": [{**choice, "finish_reason": finish_reason}], "usage": usage})

    def _row(self, body: dict[str, Any]) -> BatchRow:
        if unknown := sorted(set(body) - _FIELDS - _EXTRA_FIELDS):
            raise ValueError(f"this engine has no field {unknown[0]}; it takes {', '.join(sorted(_EXTRA_FIELDS))}")
        if "messages" not in body:
            prompt = self._tokenizer.encode(body["prompt"])
        elif self._tokenizer.chat_template is None:
            raise ValueError("this model has no chat template; set `chat: false`")
        else:
            options = body.get("chat_template_kwargs", {})
            text = self._tokenizer.apply_chat_template(
                body["messages"], add_generation_prompt=True, tokenize=False, **options
            )
            prompt = self._tokenizer.encode(text, add_special_tokens=False)
        if not prompt:
            raise ValueError("the prompt is empty")
        if len(prompt) >= self._context:
            raise ValueError(f"the prompt has {len(prompt)} tokens, and the context length is {self._context}")
        stop = body.get("stop", [])
        return BatchRow(
            prompt=prompt,
            max_tokens=min(body["max_tokens"], self._context - len(prompt)),
            temperature=body.get("temperature", 1.0),
            top_p=body.get("top_p", 1.0),
            top_k=max(int(body.get("top_k", 0)), 0),
            stop=[stop] if isinstance(stop, str) else [str(text) for text in stop],
            random=torch.Generator().manual_seed(body.get("seed", secrets.randbits(31))),
        )

    def _decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False))


async def _health(_: web.Request) -> web.Response:
    return web.Response()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("weights")
    parser.add_argument("--socket", required=True)
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--context-length", type=int)
    parser.add_argument("--trust-remote-code", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    logging.disable_progress_bar()
    engine = LoadedModel(options)
    application = web.Application(client_max_size=2**26)
    routes = [web.post(path, engine.complete) for path in ("/v1/chat/completions", "/v1/completions")]
    application.add_routes([web.get("/health", _health), *routes])
    serving = {"path": options.socket, "backlog": 4096, "handle_signals": False, "handler_cancellation": True}
    threading.Thread(target=web.run_app, args=[application], kwargs=serving, daemon=True).start()
    # The model has the main thread, so that a fault in it ends the server and reaches the job.
    engine.batcher.run()


if __name__ == "__main__":
    main()
