"""Telling a sample in another programming language from one in its task's, even if that is broken."""

import re

from crosstest.extraction.answers import blocks, final_answer
from crosstest.languages import LANGUAGES, language_called, language_of_main
from crosstest.languages.language import Compiled
from crosstest.syntax.parsing import parse, shift, with_unix_line_ends

_OTHER = re.compile(
    r"""^[ \t]*(?:\}[ \t);]*$|end$|\#[ ]?include\ ?[<"]|using\ (?:namespace\ |System)|package\ main\b|<\?php
      |\#!.*\b(?:ba)?sh$|main\ (?:::\ IO|=\ (?:do|interact))\b|(?:public|private|static)\ [^\n]{1,200}\{
      |(?:func|fn|fun|function)\ \w+\ ?\(|(?:const|let|var)\ (?:mut\ )?[\w\[\], ]{1,80}=|\w+\ <-\ function
      |(?:int|void|bool|long|double)\ \w+\([^\n]{0,200}\{|\(defn?(?:ine|un)?\ )
    |```(?:c|cpp|c\+\+|cs|csharp|java|kotlin|scala|js|javascript|ts|typescript|go|rust|swift|ruby|php|perl|lua|r
      |julia|haskell|ocaml)[ \t]*$""",
    re.VERBOSE | re.MULTILINE,
)
_PYTHON = re.compile(
    r"^[ \t]*(?:(?:def \w+\(|for [\w, ()]{1,80} in |elif ).*:[ \t]*(?:#.*)?$|from [\w.]+ import )|\binput\(\)",
    re.MULTILINE,
)


def in_other_language(text: str, name: str = "python") -> bool:
    """Whether a reply, a program or a function's body holds code of another language, and none of this one."""
    if compiled := LANGUAGES[name].compiled:
        return _is_not_compiled(final_answer(text), name, compiled)
    if not _OTHER.search(with_unix_line_ends(text)):
        return False
    answer = final_answer(text)
    if _PYTHON.search(answer) or parse(answer):
        return False
    marked = [block for block in blocks(answer) if block.foreign or _OTHER.search(block.text)]
    return bool(_OTHER.search(answer)) and any(parse(shift(block.text)) is None for block in marked)


def _is_not_compiled(answer: str, name: str, language: Compiled) -> bool:
    if language.main.search(answer) or name in map(language_called, re.findall(r"```(\S+)", answer)):
        return False
    if language_of_main(answer) or _PYTHON.search(answer) or re.search(r"(?m)^print\(|```py", answer):
        return True
    return bool(_OTHER.search(answer)) and not language.first_line.match(answer.strip().partition("\n")[0])
