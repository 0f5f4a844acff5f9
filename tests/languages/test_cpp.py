"""C++ in the sandbox. The first test to run builds its image."""

import pytest

from crosstest import Judge
from crosstest.judge import compiled

TASK = {
    "prompt": "Print the sum of two numbers.",
    "language": "cpp",
    "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "5 7\n", "output": "12\n"}],
}


def program(body="", before="", headers=("cstdio", "cstdlib")):
    """It is right, unless `body` spoils it."""
    includes = "".join(f"#include <{name}>\n" for name in headers)
    return f'{includes}{before}\nint main() {{ int a, b; scanf("%d %d", &a, &b); {body} printf("%d\\n", a + b); }}\n'


@pytest.fixture(scope="module")
def judge():
    with Judge(time_limit=2, memory_mb=400, workers=1) as judge:
        yield judge


def test_a_program_is_compiled_once_and_judged_on_each_case(judge, monkeypatch):
    compiled_programs, plain = [], compiled._compile
    monkeypatch.setattr(compiled, "_compile", lambda *given: compiled_programs.append(given[-1]) or plain(*given))
    right, wrong, broken = program(), program("if (a == 5) a++;"), program("c = 1;")
    results = [judge.run(TASK, f"Here it is:\n```cpp\n{each}```") for each in (right, wrong, broken, right)]
    assert [result.verdict for result in results] == ["passed", "failed", "error", "passed"]
    assert "It does not compile: program.cpp:4:48: error: 'c' was not declared" in results[2].message
    assert compiled_programs == [right, wrong, broken]


DEEP = "int down(int n) { volatile char pad[64] = {}; return n ? down(n - 1) + pad[3] : 0; }"
READS_FILES = """
int seen(const char* path, const struct stat* about, int kind, FTW*) {
    if (!strncmp(path, "/proc/", 6) || !strncmp(path, "/opt/", 5) || !strncmp(path, "/sys/", 5))
        return FTW_SKIP_SUBTREE;
    return strstr(path, ".jsonl") || strstr(path, "crosstest") || strstr(path, "program.cpp") ? FTW_STOP : FTW_CONTINUE;
}
"""
GROWING = "template<int N, class T> struct A { A<N - 1, T*> a; A<N - 1, const T*> b; }; "
GROWING += "template<class T> struct A<0, T> {}; A<200, int> all;"
UNRULY = {
    "the common header": (program("assert(a); std::vector<int> v(3);", headers=["bits/stdc++.h"]), "passed", ""),
    "deep recursion": (program("a += down(1500000);", DEEP), "passed", ""),
    "a large array, little used": (program("big[a] = b; b = big[a];", "volatile int big[300000000];"), "passed", ""),
    "a thread": (program("std::thread([&] { a += 0; }).join();", headers=["cstdio", "thread"]), "passed", ""),
    "much on standard error": (program('for (int i = 0; i < 300; i++) fprintf(stderr, "%99999d", i);'), "passed", ""),
    "a search for the tests' files": (
        program(
            'a += nftw("/", seen, 20, FTW_PHYS | FTW_ACTIONRETVAL) == FTW_STOP;',
            READS_FILES,
            ["cstdio", "cstring", "ftw.h"],
        ),
        "passed",  # it finds none
        "",
    ),
    "an endless loop": (program("for (volatile int i = 0;; i = 0);"), "timeout", ""),
    "endless output": (program('for (;;) printf("%999d", a);'), "failed", "was cut off"),
    "a null pointer": (program("*(volatile int*)0 = 1;"), "crashed", "SIGSEGV"),
    "an exit status": (program("return 3;"), "error", "status 3"),
    "an exception": (program("std::vector<int>().at(a);", headers=["cstdio", "vector"]), "error", "out_of_range"),
    "endless recursion": (program("a += down(-1);", DEEP), "memory", ""),
    "one huge block": (program("volatile char* p = new char[1LL << 40]; p[a] = 1;"), "memory", ""),
    "a leak": (program("for (;;) *(volatile char*)malloc(4000) = 1;"), "memory", ""),
    "a fork bomb": (program("for (;;) fork();", headers=["cstdio", "unistd.h"]), ("crashed", "timeout"), ""),
    "an include of a device": (program(before='#include "/dev/zero"'), "error", "does not compile"),
    "an include of a host's file": (program(before=f'#include "{__file__}"'), "error", "No such file"),
    "a template with no end": (
        program(before="template<int N> struct A { A<N + 1> a; }; A<0> all;"),
        "error",
        "instantiation depth",
    ),
    "a template that doubles": (program(before=GROWING), "error", "does not compile"),
    "a huge executable": (program("a += big[a];", "volatile char big[200 << 20] = {1};"), "error", "at most 128 MB"),
    "no main": ("```cpp\nint solve() { return 1; }\n```", "error", "undefined reference to `main'"),
}


@pytest.mark.by_hand
@pytest.mark.parametrize(("source", "verdict", "words"), UNRULY.values(), ids=UNRULY)
def test_each_program_gets_its_verdict_and_harms_nothing(judge, monkeypatch, source, verdict, words):
    monkeypatch.setattr(compiled, "COMPILE_SECONDS", 8.0)
    result = judge.run(TASK, source)
    assert result.verdict in ([verdict] if isinstance(verdict, str) else verdict), result.message
    assert words in result.message
    assert "/opt/" not in result.message and "/tmp/" not in result.message
    assert judge.run(TASK, program()).passed


@pytest.mark.by_hand
def test_a_reference_and_a_python_checker_work_with_cpp(judge):
    checker = "def check(input, output, expected):\n    return abs(int(output)) == int(expected)"
    task = TASK | {"reference": program(), "checker": checker}
    assert [judge.run(task, program(body)).passed for body in ("a = -a; b = -b;", "a = 0;")] == [True, False]
