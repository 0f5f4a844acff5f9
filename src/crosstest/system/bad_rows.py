"""Collecting the faults of a user's files, so that one run names them all."""

from collections.abc import Iterator
from contextlib import contextmanager

from crosstest.errors import InputError

_MOST_PROBLEMS, _MOST_PLACES = 20, 8


class BadRows:
    """As a context, it raises one InputError at its end for all that was noted inside."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}  # by problem
        self.count = 0

    def __enter__(self) -> "BadRows":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, InputError):
            self._note(error)
        elif error is not None:
            return
        if self._places:
            raise InputError("\n".join(self._lines())) from None

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Go on after an InputError."""
        try:
            yield
        except InputError as error:
            self._note(error)

    def _note(self, error: InputError) -> None:
        message = str(error)
        self.count += 1
        place, colon, problem = message.partition(": ")
        if problem.startswith(("row ", "list ", "sheet ")):  # these places have a colon of their own
            part, colon, problem = problem.partition(": ")
            place += f": {part}"
        if not colon or "\n" in message:
            place, problem = "", message
        if place not in (places := self._places.setdefault(problem, []))[-1:]:
            places.append(place)

    def _lines(self) -> Iterator[str]:
        problems = list(self._places.items())
        for problem, (first, *others) in problems[:_MOST_PROBLEMS]:
            file = first.rpartition(":")[0] + ":"
            named = ", ".join(place.removeprefix(file).strip() for place in others[:_MOST_PLACES])
            more = f" and {len(others) - _MOST_PLACES:,} more" if len(others) > _MOST_PLACES else ""
            yield (f"{first}: {problem}" if first else problem) + (f" The same at {named}{more}." if others else "")
        if rest := sum(len(places) for _, places in problems[_MOST_PROBLEMS:]):
            yield f"There are faults in {rest:,} more rows."


@contextmanager
def noted_in(bad: BadRows | None) -> Iterator[None]:
    """With nowhere to note it, a fault is raised at once."""
    if bad is None:
        yield
    else:
        with bad.noting():
            yield
