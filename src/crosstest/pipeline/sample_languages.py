"""Refusing a file of samples that were written for another programming language."""

from collections.abc import Iterator

from crosstest.datasets.samples import SampleRow
from crosstest.datasets.unsupported import LANGUAGE_FIELDS, is_other_language
from crosstest.errors import InputError
from crosstest.extraction.other_languages import in_other_language

# A model that is asked for Python now and then answers in another language, and that is its own failure.
_MOST_SLIPS, _MOST_SHARE = 4, 0.1


def only_python(entries: Iterator[SampleRow]) -> Iterator[SampleRow]:
    """The entries as they are. InputError follows the last if too many are in another language to be slips."""
    total = others = 0
    first = ""
    for entry in entries:
        named = [str(value) for name, value in entry.extra.items() if name.lower() in LANGUAGE_FIELDS]
        if language := next(filter(is_other_language, named), None):
            raise InputError(
                f"{entry.place}: this sample has the language {language!r}, but crosstest runs only Python. "
                "Keep only the Python samples."
            )
        total += sum(bool(text.strip()) for text in entry.texts)
        if not any(name.strip().lower().startswith("py") for name in named):
            others += sum(map(in_other_language, entry.texts))
            first = first or (entry.place if others else "")
        yield entry
    if 2 * others > total or others > max(_MOST_SLIPS, _MOST_SHARE * total):
        raise InputError(
            f"{first}: {others} of the {total} samples, starting here, are in another language, but crosstest runs "
            "only Python. Keep only the Python samples. If the model was asked for Python, give these rows "
            '"language": "python", and they will count as wrong.'
        )
