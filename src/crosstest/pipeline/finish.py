"""The last step of a study."""

import json
import platform
import re
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from crosstest.harness import VERSION
from crosstest.system.files import write_text


def finish(finished: Path, inputs: list[str]) -> None:
    """Mark the results complete, with the versions that made them and the hashes of the user's files."""
    required = [line for line in metadata.requires("crosstest") or [] if ";" not in line]
    names = ["crosstest", *(re.split(r"[^\w.-]", line)[0] for line in required)]
    versions = {"python": platform.python_version(), **{name: metadata.version(name) for name in names}}
    date = datetime.now(UTC).date().isoformat()
    record = {"date": date, "machine": platform.machine(), "versions": versions, "judge": VERSION, "inputs": inputs}
    write_text(finished, json.dumps(record, indent=1))
