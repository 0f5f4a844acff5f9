"""The engines through which a model is reached, one module each, and the table of them."""

from crosstest.generation.engines import files, openai, results, transformers, vllm

ENGINES = {
    engine.name: engine for engine in (vllm.ENGINE, openai.ENGINE, transformers.ENGINE, files.ENGINE, results.ENGINE)
}
