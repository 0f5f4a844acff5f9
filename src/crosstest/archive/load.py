"""`crosstest.load`: a results folder or an archive, ready to be read."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

from crosstest.archive.unpack import unpack
from crosstest.errors import InputError
from crosstest.reading.frames import Results
from crosstest.reading.opening import finished_folder
from crosstest.results.folder import Folder


def load(path: str | os.PathLike[str]) -> Results:
    """A finished study's programs, cases, cells and tables, from its folder or its archive. Nothing is run."""
    if not (path := Path(path).expanduser()).is_file():
        return Results(finished_folder(path))
    scratch = tempfile.mkdtemp(prefix="crosstest-")
    try:
        if problem := next(unpack(path, Path(scratch)), None):
            raise InputError(f"{path} is not as it was written: {problem}. Get a new copy of it.")
        results = Results(Folder(Path(scratch)))
    except BaseException:
        shutil.rmtree(scratch)
        raise
    weakref.finalize(results, shutil.rmtree, scratch, True)
    return results
