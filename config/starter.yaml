# yaml-language-server: $schema=study.schema.json
# A small model on the CPU, on a few easy tasks: the whole pipeline in minutes.
datasets:
  starter: {limit: 6}
models:
  smollm2:
    engine: transformers
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    extra: {stop: ["\n```\n"]} # it would go on to explain its code
sampling: {programs: 8, suites: 5, temperature: 0.8, max_tokens: 400}
prompts:
  # Shown a `def`, so small a model implements it, whatever it is asked.
  suite: |-
    Function: {{ prompt | replace('def ', '') | replace('"""', '') }}

    Write 4 assert statements that test this function. Each line has the form: assert {{ entry_point }}(input) == expected
selection: {k: [1, 2]}
