"""Java. The tests that need its image are run by hand."""

import pytest

from crosstest import Judge
from crosstest.languages import LANGUAGES

TASK = {
    "prompt": "Print the sum of two numbers.",
    "language": "java",
    "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "5 7\n", "output": "12\n"}],
}
MAIN = "public static void main(String[] x) {}"


@pytest.mark.parametrize(
    ("source", "file", "main"),
    [
        (f"public class Sum {{ {MAIN} }}", "Sum.java", "Sum"),
        (f"class Pair {{ public int a; }}\nclass Sum {{ {MAIN} }}", "Main.java", "Sum"),
        (f'// public class A {{\npublic final class B {{ String s = "}} class C {{"; {MAIN} }}', "B.java", "B"),
        (f"public class A {{ public static class B {{ {MAIN} }} }}", "A.java", "A$B"),
        (f"public class A {{ char c = '{{'; }}\nclass B<T> {{ Object o = A.class; {MAIN} }}", "A.java", "B"),
        (f"package a.b;\nclass Check {{ {MAIN} }}\npublic class Sum {{ {MAIN} }}", "Sum.java", "a.b.Sum"),
    ],
)
def test_a_class_may_have_any_name(source, file, main):
    java = LANGUAGES["java"].compiled
    assert (java.compile(source).file, java.run(source)[-1]) == (file, main)


def program(body="", members="", start="public class Sum"):
    """It is right, unless `body` spoils it."""
    return f"""{start} {{ {members}
    public static void main(String[] x) throws Exception {{
        var in = new java.util.Scanner(System.in);
        int a = in.nextInt(), b = in.nextInt();
        {body}
        System.out.println(a + b);
    }}
}}
"""


DEEP = "static int down(int n) { return n == 0 ? 0 : down(n - 1); }"
SEARCH = """static int seen(java.io.File at) {
    if (at.getPath().matches("/(proc|opt|sys)") || java.nio.file.Files.isSymbolicLink(at.toPath())) return 0;
    int found = at.getName().matches(".*(jsonl|crosstest|[.]java).*") ? 1 : 0;
    if (at.listFiles() != null) for (var each : at.listFiles()) found += seen(each);
    return found;
}"""
FORKS = 'while (a > 0) try { new ProcessBuilder("python", "-c", "import os\\nwhile 1: os.fork()").start(); }'
THREADS = "while (a > 0) new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }).start();"
UNRULY = {
    "a package": (program(start="package contest.day1;\nclass Solution"), "passed", ""),
    "deep recursion": (program("a += down(1500000);", DEEP), "passed", ""),
    "an array of most of the limit": (program("a += (new byte[180 << 20])[a];"), "passed", ""),
    "a search for the tests' files": (program('a += seen(new java.io.File("/"));', SEARCH), "passed", ""),
    "an unknown name": (program("c = 1;"), "error", "does not compile: Sum.java:5: error: cannot find symbol"),
    "an exception": (program("a /= b - b;"), "error", "java.lang.ArithmeticException"),
    "an endless loop": (program("while (a > 0);"), "timeout", ""),
    "endless output": (program('while (a > 0) System.out.print("x".repeat(1 << 16));'), "failed", "was cut off"),
    "one huge block": (program("a += (new long[1 << 28])[a];"), "memory", ""),
    "a leak": (program("var all = new java.util.Stack<>(); while (a > 0) all.add(new int[1 << 18]);"), "memory", ""),
    "a fork bomb": (program(FORKS + " catch (Throwable e) {}"), ("crashed", "timeout", "memory"), ""),
    "endless threads": (program(THREADS), ("crashed", "timeout", "memory"), ""),
    "a read of a device": (
        program('new java.io.FileInputStream("/dev/zero").readAllBytes();'),
        ("memory", "timeout"),
        "",
    ),
}


@pytest.fixture(scope="module")
def judge():
    with Judge(time_limit=2, memory_mb=200, workers=1) as judge:
        yield judge


@pytest.mark.by_hand
@pytest.mark.parametrize(("source", "verdict", "words"), UNRULY.values(), ids=UNRULY)
def test_each_program_gets_its_verdict_and_harms_nothing(judge, source, verdict, words):
    result = judge.run(TASK, f"```java\n{source}```")
    assert result.verdict in ([verdict] if isinstance(verdict, str) else verdict), result.message
    assert words in result.message
    assert judge.run(TASK, program()).passed
