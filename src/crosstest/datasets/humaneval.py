"""HumanEval, which is in crosstest's own format, and the samples of it that others have published."""

from crosstest.datasets import own
from crosstest.datasets.origins import github

_CODET = ("microsoft/CodeT", "35f54d60b152cc31d134b788e702878ad613d9f7")
_CODEGEN = "HumanEval_codegen16B_temp0.8_topp0.95_num100_max300"

FILES = {
    "HumanEval.jsonl.gz": github(
        "openai/human-eval",
        "6d43fb980f9fee3c892a914eda09951f772ad10d",
        "data/HumanEval.jsonl.gz",
        "b796127e635a67f93fb35c04f4cb03cf06f38c8072ee7cee8833d7bee06979ef",
    ),
    "HumanEval_for_code_generation.jsonl": github(
        *_CODET,
        "CodeT/data/dataset/HumanEval_for_code_generation.jsonl",
        "882c3d56432b2b5b9e568398d7ebdf54f2c84fdb05fef3b833a3d935ad71861c",
    ),
    f"{_CODEGEN}_code_solution.jsonl": github(
        *_CODET,
        f"CodeT/data/generated_data/{_CODEGEN}_code_solution.jsonl",
        "239b84349993c19a98bc4bf96a9a9ac47908125b3242db72788471e6c58728d5",
    ),
    f"{_CODEGEN}_test_case.jsonl": github(
        *_CODET,
        f"CodeT/data/generated_data/{_CODEGEN}_test_case.jsonl",
        "ac10882a8b480ab04e591f39a4c62ce8faa1c207aae1c3e4679ad9ec8215a255",
    ),
    "counterfeit_humaneval_cl34b.jsonl": github(
        "counterfeit-code/counterfeit-code.github.io",
        "f6d4916c17d51be4dc6f5388ed4a51902c30c24d",
        "test.jsonl",
        "58cc3ee98c4bee47f28c935bd583fde9a0345844d1ff1e886dc21cda53df794f",
    ),
}
MARKS = own.MARKS
read = own.read
