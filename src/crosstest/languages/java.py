"""Java, on OpenJDK."""

import re
import subprocess
import tempfile
from pathlib import Path

from crosstest.languages.language import STACK_MB, Compilation, Compiled, Language, bare

_MAIN = re.compile(r"\bstatic\s+(?:\w+\s+){0,3}void\s+main\s*\(")
_OUTLINE = re.compile(
    rf"(?<![.\w$])(?:class|interface|enum|record)\s+(?P<name>[\w$]+)(?=\s*[{{(<]|\s+(?:extends|implements|permits)\b)"
    rf"|(?P<main>{_MAIN.pattern})|(?P<public>\bpublic\b)|[{{}};]"
)
_YOUNG_MB = 128
# The same on every machine, and quick to start.
_JVM = [
    *("-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData", "-XX:-UseContainerSupport"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0", "-Xlog:disable"),
]
_JAVAC = ["-encoding", "UTF-8", "-proc:none", "-nowarn", "-Xmaxerrs", "5", "-XDstringConcat=inline", "-d", "."]
_TYPICAL = """
import java.io.*;
import java.math.*;
import java.util.*;
import java.util.stream.*;

public class Typical {
    public static void main(String[] arguments) throws Exception {
        Scanner in = new Scanner("1 2.5 a\\n");
        new StringTokenizer(new BufferedReader(new InputStreamReader(System.in)).readLine() + in.nextLong());
        var all = new ArrayList<>(List.of(in.nextDouble(), new BigDecimal(BigInteger.TEN.pow(2)).doubleValue()));
        all.sort(Comparator.comparingDouble(each -> -each));
        Arrays.sort(Arrays.stream(in.nextLine().split(" ")).mapToInt(String::length).toArray());
        new PriorityQueue<>(new TreeSet<>(all.stream().map(Object::toString).collect(Collectors.toList()))).poll();
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        out.printf("%d %.3f %s%n", 1, 2.5, new LinkedList<>(all)).flush();
    }
}
"""


def _prepare(root: Path) -> None:
    """Add the classes of javac and of a typical program to the archive that a JVM maps, and so need not load."""
    home = root.absolute() / "opt/env/lib/jvm"
    with tempfile.TemporaryDirectory() as folder:

        def run(tool: str, *arguments: str) -> None:
            command = [str(home / "bin" / tool), *arguments]
            subprocess.run(command, cwd=folder, env={}, input=b"", check=True, capture_output=True, close_fds=False)

        Path(folder, "Typical.java").write_text(_TYPICAL)
        run("javac", "-J-XX:DumpLoadedClassList=compiling", *_JAVAC, "Typical.java")
        run("java", "-XX:DumpLoadedClassList=running", "Typical")
        lists = (home / "lib/classlist", Path(folder, "running"), Path(folder, "compiling"))
        lines = dict.fromkeys(line.partition(" id: ")[0] for each in lists for line in each.read_text().splitlines())
        Path(folder, "all").write_text("".join(f"{line}\n" for line in lines if "Typical" not in line))
        (home / "lib/server/classes.jsa").unlink(missing_ok=True)  # it may be a hard link into the package cache
        run("java", "-Xshare:dump", "-XX:+UseG1GC", "-Xmx256m", "-XX:SharedClassListFile=all")


def _classes(program: str) -> tuple[str | None, list[str]]:
    """The public class, and the classes that have a `main`, each as `Outer$Inner` if it is nested."""
    around: list[str | None] = []  # for each open brace, the class that it began
    public, mains, name, is_public = None, [], None, False
    for found in _OUTLINE.finditer(bare(program)):
        if found["name"]:
            name = found["name"]
            public = public or (name if is_public and not around else None)
        elif found["public"]:
            is_public = True
        elif found["main"]:
            mains += ["$".join(filter(None, around))] if around and all(around) else []
        else:
            around = [*around, name] if found[0] == "{" else around[:-1] if found[0] == "}" else around
            name, is_public = None, False
    return public, mains


def _compile(program: str) -> Compilation:
    """A public class must be in a file of its own name."""
    file = f"{(_classes(program)[0] or 'Main')[:200]}.java"
    options = [f"-J{option}" for option in (*_JVM, "-XX:TieredStopAtLevel=1", "-Xss64m", "-Xms128m")]
    return Compilation(file, ["javac", *options, "-J-Xmx{memory_mb}m", *_JAVAC, file])


def _run(program: str) -> list[str]:
    """Old objects may fill the whole memory limit, so that one array can. Young ones get the runtime's allowance."""
    public, mains = _classes(program)
    main = next((name for name in (public, "Main") if name in mains), mains[0] if mains else public or "Main")
    package = re.match(r"\s*package\s+([\w$.]+)\s*;", bare(program))
    memory = [f"-Xmn{_YOUNG_MB}m", f"-Xms{_YOUNG_MB + 64}m", f"-Xmx{{memory_mb+{_YOUNG_MB}}}m", f"-Xss{STACK_MB}m"]
    return ["java", *_JVM, *memory, "-DONLINE_JUDGE=true", "-cp", ".", f"{package[1]}.{main}" if package else main]


LANGUAGE = Language(
    "Java",
    ("openjdk",),
    "//",
    Compiled(
        version=1,
        prepare=_prepare,
        compile=_compile,
        run=_run,
        main=_MAIN,
        reads=re.compile(r"\bSystem\s*\.\s*in\b|\bFileDescriptor\.in\b"),
        first_line=re.compile(
            r"(?:import|package) [\w .*]+;|/[/*]|@\w+|(?:(?:public|final|abstract) )*(?:class|interface|enum) [\w$]+"
            r"(?: (?:extends|implements) .*|<.*)?\s*(?:\{|$)"
        ),
        uncaught=re.compile(r'(?<=Exception in thread "main" ).*(?:\n\tat .*){0,6}|Error: Main method .*'),
        out_of_memory=re.compile(r"java\.lang\.OutOfMemoryError"),
        start_seconds=0.1,
        runtime_mb=_YOUNG_MB + 128,
        reserved_mb=32 << 10,  # each thread reserves a whole stack
    ),
)
