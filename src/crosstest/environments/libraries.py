"""Which modules an environment has, and the setting that adds one."""

import json
from collections.abc import Iterable
from pathlib import Path

# Modules that PyPI has under another name.
_PACKAGES = {
    "attr": "attrs",
    "Bio": "biopython",
    "bs4": "beautifulsoup4",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "pymupdf",
    "git": "gitpython",
    "jwt": "pyjwt",
    "mpl_toolkits": "matplotlib",
    "OpenSSL": "pyopenssl",
    "PIL": "pillow",
    "pkg_resources": "setuptools<81",
    "pptx": "python-pptx",
    "pylab": "matplotlib",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
    "z3": "z3-solver",
}


def installed_modules(prefix: Path) -> set[str]:
    """The top-level modules of an environment's packages, read from its files with nothing run."""
    return {path.name.partition(".")[0] for path in prefix.glob("lib/python*/site-packages/*")}


def packages_line(present: Iterable[str], modules: Iterable[str]) -> str:
    """A dataset's `packages` with these modules added, as it is written in a study file."""
    added = sorted({_PACKAGES.get(module, module) for module in modules})
    return f"packages: {json.dumps(list(dict.fromkeys([*present, *added])))}"


def as_override(dataset: str, line: str) -> str:
    """The same line, for a command."""
    return f"--set 'datasets.{dataset}.{line.replace(': ', '=', 1)}'"
