"""Run by test_real_engines.py in the transformers engine's environment. Prints what it finds, as JSON."""

import json
import os
import threading
from collections import Counter

import torch
import transformers
from batching import Batcher, BatchRow, draw
from decoders import best_decoder

SIZES = {"vocab_size": 100, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
GROUPED = {**SIZES, "intermediate_size": 32, "num_key_value_heads": 2, "head_dim": 8}
ARCHITECTURES = {"llama": GROUPED, "mistral": {**GROUPED, "sliding_window": 5}, "gemma2": GROUPED, "gpt2": SIZES}
# Equal prompts, a shared start, a prompt within another, and one that is read in two steps.
PROMPTS = [[3, 4, 5, 6, 7]] * 2 + [[3, 4, 5, 9, 9, 8], [3, 4], [7], [3 + n % 89 for n in range(600)], [3, 4, 5, 6, 7]]


def row(prompt, max_tokens=1, temperature=0.0, top_p=1.0, top_k=0, seed=0):
    return BatchRow(prompt, max_tokens, temperature, top_p, top_k, [], torch.Generator().manual_seed(seed))


@torch.inference_mode()
def greedy(model, prompt, count):
    text = list(prompt)
    for _ in range(count):
        text.append(int(model(torch.tensor([text]), use_cache=False).logits[0, -1].argmax()))
    return text[len(prompt) :]


def trial(name, sizes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(name, initializer_range=0.3, **sizes)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    rows = [row(prompt, 12 - number) for number, prompt in enumerate(PROMPTS)]
    expected = [greedy(model, each.prompt, each.max_tokens) for each in rows]
    decoder = best_decoder(model)
    batcher = Batcher(decoder, set(), str)
    for each in rows:
        batcher.arrivals.put(each)
    threading.Thread(target=batcher.run, daemon=True).start()
    for each in rows:
        each.finish_reason.result(timeout=300)
    return {"decoder": type(decoder).__name__, "found": [each.reply for each in rows], "expected": expected}


def shares(chances, **settings):
    drawing = row([], **settings)
    counts = Counter(draw(torch.tensor(chances).log(), drawing) for _ in range(3000))
    return [counts[token] / 3000 for token in range(len(chances))]


torch.set_num_threads(1)
chances = [0.1, 0.5, 0.15, 0.25]
draws = {
    "top_p": shares(chances, temperature=1, top_p=0.7),
    "top_k": shares(chances, temperature=1, top_k=3),
    "cold": shares(chances, temperature=0.5),
    "wide": sum(share > 0 for share in shares([0.005] * 200, temperature=1, top_p=0.7475)),
}
models = {name: trial(name, sizes) for name, sizes in ARCHITECTURES.items()}
print(json.dumps({"draws": draws, "models": models}), flush=True)
os._exit(0)  # a batcher never returns, and one that is still inside torch would abort Python's shutdown
