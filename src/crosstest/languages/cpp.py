"""C++, compiled by GCC."""

import platform
import re
import subprocess
from pathlib import Path

from crosstest.languages.language import Compilation, Compiled, Language

_COMPILER = f"{platform.machine()}-conda-linux-gnu-g++"
# Contestants' programs often read a file unless ONLINE_JUDGE is defined.
_FLAGS = ["-O2", "-std=gnu++23", "-DONLINE_JUDGE", "-pthread"]


def _prepare(root: Path) -> None:
    """Precompile <bits/stdc++.h>, which GCC then finds by itself. Relative paths keep the cache's place out of it."""
    [header] = (str(path.relative_to(root)) for path in root.glob("opt/env/lib/gcc/*/*/include/c++/*/bits/stdc++.h"))
    relative = ["-no-canonical-prefixes", "-fno-canonical-system-headers"]
    command = [f"opt/env/bin/{_COMPILER}", *relative, *_FLAGS, "-x", "c++-header", header, "-o", f"{header}.gch"]
    subprocess.run(command, cwd=root, env={}, check=True, capture_output=True, close_fds=False)


def _compile(_program: str) -> Compilation:
    """A program travels to each of its cells, so it is linked dynamically and stripped, which keeps it small."""
    brief = ["-w", "-fmax-errors=5", "-ftemplate-backtrace-limit=3"]
    return Compilation("program.cpp", [_COMPILER, *_FLAGS, *brief, "-pipe", "-s", "program.cpp", "-o", "program"])


LANGUAGE = Language(
    "C++",
    ("c++", "cxx", "cc", "g++", "gnu c++", "gnu++"),
    "//",
    Compiled(
        version=1,
        prepare=_prepare,
        compile=_compile,
        run=lambda _program: ["./program"],
        main=re.compile(r"(?m)(?:\b(?:int|signed|int32_t|auto)\s+main\s*\(|^(?:void +)?main *\([^()]*\)\s*\{)"),
        reads=re.compile(r"\b(?:cin|scanf|getchar\w*|getline|fread|fgets|stdin|read)\b"),
        first_line=re.compile(
            r"#[ \t]*(?:include *[<\"]|(?:define|pragma|ifn?def) )|using namespace |typedef |template *<|/[/*]"
            r"|(?:struct|class|namespace) \w+\s*\{|(?:const|static|int|signed|long|void|bool|double)\b.*[;{)]\s*$"
        ),
        uncaught=re.compile(r"terminate called after throwing .*(?:\n +what\(\):.*)?|program\.cpp:\d+: .*Assertion .*"),
        out_of_memory=re.compile(r"instance of 'std::bad_alloc'"),
        reserved_mb=2048,  # the most that global arrays can take. As in a contest, only the part in use counts.
    ),
)
