# yaml-language-server: $schema=study.schema.json
# The starter study with backprompting and counterfeits: every stage, on the CPU.
datasets:
  starter: {limit: 6}
models:
  smollm2:
    engine: transformers
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    extra: {stop: ["\n```\n"]} # it would go on to explain its code
# Enough samples to match the tokens that three rounds of feedback spend.
sampling: {programs: 9, suites: 9, temperature: 0.8, max_tokens: 128}
prompts:
  # Shown a `def`, so small a model implements it, whatever it is asked.
  suite: |-
    Function: {{ prompt | replace('def ', '') | replace('"""', '') }}

    Write 4 assert statements that test this function. Each line has the form: assert {{ entry_point }}(input) == expected
  # Asked to reason first, it would run out of tokens before its answer.
  counterfeit_check: |-
    Task:
    {{ prompt }}

    Program:
    {{ program }}

    Does the program do what the task asks? Reply with one line only: either "Verdict: correct" or "Verdict: incorrect".
  counterfeit_predict: |-
    {{ program }}

    What does {{ call }} return? Give no code and no explanation. Start with "Answer:".
selection: {k: [1, 2]}
backprompting:
  rounds: 3
  feedback_chars: 1000
  arms:
    - {feedback: oracle, order: independent, memory: insights}
    - {feedback: self, order: test_first, memory: summary}
    - {feedback: self, order: code_first, memory: insights}
counterfeits: {per_label: 1, votes: 1, predictions: 1, repairs: 2}
fuzzing: {inputs: 10}
questions: {count: 2}
mutation: {mutants: 5}
