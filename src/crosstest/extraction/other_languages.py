"""Telling a sample in another programming language from one in Python, broken Python included."""

import re

from crosstest.extraction.answers import blocks, final_answer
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


def in_other_language(text: str) -> bool:
    """Whether a reply, a program or a function's body holds code of another language, and none of Python."""
    if not _OTHER.search(with_unix_line_ends(text)):
        return False
    answer = final_answer(text)
    if _PYTHON.search(answer) or parse(answer):
        return False
    marked = [block for block in blocks(answer) if block.foreign or _OTHER.search(block.text)]
    return bool(_OTHER.search(answer)) and any(parse(shift(block.text)) is None for block in marked)
