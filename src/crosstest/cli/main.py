"""The table of commands. Each imports its libraries only when it runs, so that none waits for another's."""

import gc
import logging
import sys

import typer

from crosstest.cli.archive import archive
from crosstest.cli.compare import compare
from crosstest.cli.diff import diff
from crosstest.cli.doctor import doctor
from crosstest.cli.eval import evaluate
from crosstest.cli.export import export
from crosstest.cli.init import init
from crosstest.cli.pick import pick
from crosstest.cli.run import run
from crosstest.cli.show import add_experiments_options, show
from crosstest.cli.status import status
from crosstest.cli.verify import verify
from crosstest.errors import InputError, JobError

app = typer.Typer(
    help="Run every sampled program against every sampled test, and measure how much the tests help.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (run, evaluate, pick, init, doctor, status, show, compare, diff, export, archive, verify):
    app.command("eval" if command is evaluate else None)(command)


def main() -> None:
    gc.set_threshold(100_000)  # imports and tasks make many objects, and few cycles
    logging.basicConfig(format="%(message)s")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words and words[0] in ("run", "eval", "pick") else len(words)
    if words[:1] == ["show"]:
        add_experiments_options()
    try:
        app(words[:split], prog_name="crosstest", obj=words[split + 1 :])
    except (InputError, JobError, OSError) as error:
        print(f"crosstest: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
