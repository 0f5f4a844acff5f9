"""Saying that Linux is needed, before an import fails for the lack of it."""

import sys

from crosstest.errors import InputError


def require_linux() -> None:
    system: str = sys.platform
    if system != "linux":
        advice = "Run it in WSL 2" if system in ("win32", "cygwin") else "Run it in a Linux virtual machine"
        raise InputError(f"The sandbox needs Linux. {advice}, or on a Linux server.")
