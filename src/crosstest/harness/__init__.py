"""What runs inside the container: standard library only, Python 3.10 and 3.11. See docs/sandbox.md.

    supervisor.py   reads requests, and has a child process carry out each
    process/        the limits on a child. It knows no task, and no ending but time, memory and death.
    python/         what the child does for each kind of case
    commands.py     what the child does for a compiler, or a compiled program
    shortcuts/      many cells in one child

Modules that run beside a program copy the builtins and import functions by name, so that no patch changes them.
"""

# Part of every stored cell's key. Raise it whenever a verdict or an output digest can change.
VERSION = 3
