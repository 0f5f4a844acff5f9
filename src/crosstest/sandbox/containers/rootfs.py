"""Turning a lock into a root file system, with no registry and no root."""

import os
import re
import shutil
import stat
import subprocess
from pathlib import Path

from crosstest.environments.installing import install
from crosstest.environments.locks import PackageLock
from crosstest.errors import JobError
from crosstest.languages.language import Compiled
from crosstest.system.files import allocated_cores

LAYOUT = 2  # raise it when this file builds something else from the same lock
PREFIX = "/opt/env"
NOBODY = 65534

_FOLDERS = ("dev", "etc", "harness", "home", "proc", "run", "sys", "tmp", "usr/share", "var/tmp")
_LINKS = {
    "bin": "opt/env/bin",
    "lib": "lib64",
    "usr/bin": "../opt/env/bin",
    "usr/lib": "../lib64",
    "usr/lib64": "../lib64",
    "usr/share/zoneinfo": "../../opt/env/share/zoneinfo",
}
_FILES = {
    "etc/passwd": f"nobody:x:{NOBODY}:{NOBODY}:nobody:/tmp:/bin/sh\n",
    "etc/group": f"nobody:x:{NOBODY}:\n",
    "etc/hosts": "127.0.0.1 localhost\n::1 localhost\n",
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    "etc/resolv.conf": "",
}
# Wheels count on the system for these.
_SYSTEM_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1", "libz.so.1", "libgomp.so.1", "libexpat.so.1")


def build(lock: PackageLock, root: Path, language: Compiled | None = None) -> None:
    prefix = root / PREFIX.lstrip("/")
    install(lock, prefix, seen_as=PREFIX)
    _add_c_library(root, prefix)
    for name in _FOLDERS:
        (root / name).mkdir(parents=True)
    for name, target in _LINKS.items():
        (root / name).symlink_to(target)
    for name, text in _FILES.items():
        (root / name).write_text(text)
    shutil.copytree(root / "etc", root / "usr" / "etc")  # entry.py lays it over the files that Apptainer brings in
    if (prefix / "bin" / "bash").exists() and not (prefix / "bin" / "sh").exists():
        (prefix / "bin" / "sh").symlink_to("bash")
    shutil.rmtree(prefix / "conda-meta")  # it names the user's cache
    _mend_scripts(prefix)
    _compile(root, prefix)
    if language:
        _prepare(root, language)
    _open_to_all(root)


def _add_c_library(root: Path, prefix: Path) -> None:
    """Keep glibc's loader and shared libraries, and the rest of the sysroot only if there is a GCC to use it."""
    [sysroot] = prefix.glob("*-conda-linux-gnu/sysroot")
    libraries = root / "lib64"
    libraries.mkdir()
    for library in (*sysroot.glob("lib64/*.so.*"), *sysroot.glob("lib/ld-linux*")):
        shutil.copy(library, libraries)
    for locale in sysroot.glob("usr/lib/locale/C.*"):
        shutil.copytree(locale, libraries / "locale" / locale.name)
    for name in _SYSTEM_LIBRARIES:
        if (prefix / "lib" / name).exists() and not (libraries / name).exists():
            (libraries / name).symlink_to(f"..{PREFIX}/lib/{name}")
    if not any(prefix.glob("lib/gcc/*/*/crtbegin.o")):
        shutil.rmtree(sysroot)


def _prepare(root: Path, language: Compiled) -> None:
    try:
        language.prepare(root)
    except subprocess.CalledProcessError as error:
        said = (error.stdout + error.stderr).decode(errors="replace").strip()[-1000:]
        raise JobError(f"{error.cmd[0]} failed: {said}") from None


def _mend_scripts(prefix: Path) -> None:
    """uv points scripts at Python's path outside: in the first line, or through `sh` if that is long or has spaces."""
    start = re.compile(rb"#!/bin/sh\n'''exec' .*\n' '''\n|#!.*/bin/python[\d.]*\n")
    for script in (prefix / "bin").iterdir():
        if script.is_symlink() or not script.is_file():
            continue
        if found := start.match(text := script.read_bytes()):
            script.unlink()  # it may be a hard link into the package cache
            script.write_bytes(f"#!{PREFIX}/bin/python\n".encode() + text[found.end() :])
            script.chmod(0o755)


def _compile(root: Path, prefix: Path) -> None:
    """The image is read-only, so bytecode is made now. It does not depend on file times, which copying changes."""
    [library] = {path.parent.resolve() for path in prefix.glob("lib/python3.*/os.py")}
    options = ["-qq", "-f", "--invalidation-mode=unchecked-hash", f"-j{allocated_cores()}", "-x", "/tests/"]
    paths = ["-s", str(root.resolve()), "-p", "/", str(library)]
    # -S keeps the packages' own start-up code from running here. Some hold files that do not parse, which is no fault.
    command = [str(prefix / "bin" / "python"), "-ISB", "-Wignore", "-m", "compileall", *options, *paths]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", close_fds=False)
    if not any(library.glob("__pycache__/os.*.pyc")) or "Traceback" in done.stderr or done.returncode < 0:
        raise JobError(f"The image's Python cannot compile its library: {done.stderr.strip()[-1000:]}")


def _open_to_all(root: Path) -> None:
    """Programs run as nobody, who must be able to read the image whatever the builder's umask."""
    for folder, _, names in os.walk(root):
        for path in (Path(folder), *(Path(folder, name) for name in names)):
            mode = path.lstat().st_mode
            wanted = mode | (0o555 if mode & stat.S_IXUSR else 0o444)
            if wanted != mode and not stat.S_ISLNK(mode):
                path.chmod(wanted)
