"""YAML as settings: version 1.2, where `1e-1` is a number, `no` is text and a repeated key is an error."""

from collections.abc import Iterator, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from crosstest.errors import InputError
from crosstest.experiments import EXPERIMENTS, MODEL_LISTS

MAX_CHARACTERS = 200_000
MAX_DEPTH = 30
MAX_VALUES = 100_000

# These keys hold text, which may look like a number: the revision 12345e6 is not 12345000000.0.
_TEXT = {"name", "model", "revision", "tasks", "datasets", "column", "command", "serve_args", "baseline"}
_TEXT |= {"after", "before", "gpu_model", "constraint", "qos", "account", "partition", "store"}
_TEXT |= {key for _, key in MODEL_LISTS}
# With nothing after it, one of these keys means its defaults, as does a dataset's name.
_SECTIONS = {"sampling", "prompts", "execution", "selection"}
_SECTIONS |= {each.name for each in EXPERIMENTS if each.settings and each.settings.may_be_blank}
# One of these could as well be left over from commenting its keys out, and a wrong guess would cost GPU hours.
_AMBIGUOUS = {"examples"} | {each.name for each in EXPERIMENTS if each.settings and not each.settings.may_be_blank}
_TAG = "tag:yaml.org,2002:"


def parse_yaml(text: str, origin: str, key: str = "") -> Any:
    """The value of a YAML text, which stands under `key` if it is part of a study."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{origin}: over {MAX_CHARACTERS:,} characters. Is this the right file?")
    try:
        depth = 0
        for event in _yaml().parse(text):
            depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise InputError(f"{origin}:{event.start_mark.line + 1}: over {MAX_DEPTH} levels. Check the brackets.")
        root = _yaml().compose(text)
        if root is None:
            return None
        return _yaml().constructor.construct_document(_settled(root, (key,), iter(range(MAX_VALUES)), origin))
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or str(error)
        place = f"{origin}:{mark.line + 1}" if mark else origin
        if isinstance(error, DuplicateKeyError):
            raise InputError(f"{place}: {problem.partition(' with value')[0]}. Keep one of them.") from None
        raise InputError(f"{place}: not valid YAML: {problem}. Check the indentation (no tabs) and quotes.") from None


def line_of(text: str, key: Sequence[str | int]) -> int:
    """The line of a key, or of the nearest part of it that the text has."""
    node = _yaml().compose(text)
    line = node.start_mark.line
    for step in key:
        children = {}
        if isinstance(node, MappingNode):
            children = {name.value: (name, value) for name, value in node.value}
        elif isinstance(node, SequenceNode):
            children = {index: (value, value) for index, value in enumerate(node.value)}
        if step not in children:
            break
        label, node = children[step]
        line = label.start_mark.line
    return int(line) + 1


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _settled(node: Node, keys: tuple[str, ...], budget: Iterator[int], origin: str) -> Node:
    """A copy in which text stays text, and each alias stands alone, so that an override changes one place only."""
    if next(budget, None) is None or len(keys) > MAX_DEPTH:
        raise InputError(f"{origin}: over {MAX_VALUES:,} values or {MAX_DEPTH} levels. Simplify the aliases.")
    tag = str(node.tag)
    if isinstance(node, MappingNode):
        for name, value in node.value:
            if str(name.value) in _AMBIGUOUS and value.value == "":
                place = f"{origin}:{name.start_mark.line + 1}"
                raise InputError(f"{place}: `{name.value}` is blank. Write {{}} to switch it on, or null for off.")
        pairs = [
            (_as_text(name), _settled(value, (*keys, str(name.value)), budget, origin)) for name, value in node.value
        ]
        return MappingNode(tag, pairs, node.start_mark)
    if isinstance(node, SequenceNode):
        return SequenceNode(
            tag, [_settled(item, (*keys, keys[-1]), budget, origin) for item in node.value], node.start_mark
        )
    if tag == f"{_TAG}null":
        section = not node.value and (keys[-1] in _SECTIONS or keys == ("", "datasets", keys[-1]))
        return MappingNode(f"{_TAG}map", [], node.start_mark) if section else node
    return _as_text(node) if tag == f"{_TAG}timestamp" or (keys[-1] in _TEXT and "extra" not in keys) else node


def _as_text(node: Node) -> Node:
    typed = str(node.tag).removeprefix(_TAG) in ("int", "float", "bool", "timestamp", "null")
    return ScalarNode(f"{_TAG}str", node.value, node.start_mark) if typed else node
