"""Which files of a results folder crosstest wrote. It removes or replaces no others."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from crosstest.errors import InputError
from crosstest.results.folder import Folder
from crosstest.system.files import file_sha256, replacing, write_text


class Written:
    """The list of those files, each with its checksum, which is None while a run may be writing the file.

    `work/` and the store belong to crosstest as a whole, so their files are not listed.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder, self._list = folder, folder.root / ".written.json"
        try:
            self._checksums: dict[str, str | None] = json.loads(self._list.read_bytes())
            self.listed = True
        except (OSError, ValueError):
            self._checksums, self.listed = {}, False

    @property
    def files(self) -> list[Path]:
        return [self._folder.root / name for name in sorted(self._checksums)]

    def adopt(self, paths: Iterable[Path]) -> None:
        """Count these files as crosstest's own, without saving the list."""
        self._checksums |= dict.fromkeys(self._name(path) for path in paths if self._folder.work not in path.parents)

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse if a file of somebody else's stands where one of these is to be written."""
        for path in sorted(paths):
            if path.exists() and self._folder.work not in path.parents and self._name(path) not in self._checksums:
                raise not_ours(path)

    def claim(self, paths: list[Path]) -> None:
        """Call this before the files are written."""
        self.check(paths)
        self.adopt(paths)
        self._save()

    def remove(self, paths: Iterable[Path]) -> None:
        """Remove those of the files that crosstest wrote."""
        for path in paths:
            if self._folder.work in path.parents or self._name(path) in self._checksums:
                path.unlink(missing_ok=True)
                self._checksums.pop(self._name(path), None)
        self._save()

    def keep_edited(self) -> dict[Path, Path]:
        """Before a run: copy each file that was changed since the last run ended, and return where the copies are."""
        edited = [
            path
            for name, checksum in self._checksums.items()
            if checksum and (path := self._folder.root / name).is_file() and file_sha256(path) != checksum
        ]
        copies = {path: keep_copy(self._folder, path) for path in edited}
        self._checksums = dict.fromkeys(self._checksums)
        self._save()
        return copies

    def record_checksums(self) -> None:
        """After a run, whether or not it finished."""
        self._checksums = {self._name(path): file_sha256(path) for path in self.files if path.is_file()}
        self._save()

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder.root).as_posix()

    def _save(self) -> None:
        write_text(self._list, json.dumps(self._checksums, indent=1, sort_keys=True))


def not_ours(path: Path) -> InputError:
    return InputError(
        f"{path.absolute()} was not made by crosstest, and a run could overwrite it. Move it, or use another --out."
    )


def keep_copy(folder: Folder, path: Path) -> Path:
    """Copy a file to `kept/`, which no run ever clears. Its name gains a hash, so it replaces no other version."""
    place = folder.root / "kept" / path.relative_to(folder.root)
    place = place.with_stem(f"{place.stem}-{file_sha256(path)[:8]}")
    with path.open("rb") as source, replacing(place, durable=True) as copy:
        shutil.copyfileobj(source, copy)
    return place
