"""Python. Its programs run inside the harness (harness/python/), and are found in replies by their syntax trees."""

from crosstest.languages.language import Language

LANGUAGE = Language("Python", ("py", "pypy"), "#")
