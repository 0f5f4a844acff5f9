"""What a verdict means. docs/sandbox.md is the specification.

To see how one cell is judged, read `plain.py`, and then the module of the case's kind: `sources.py`, `calls.py` or
`scripts.py`. `runner.py` is how the rest of crosstest asks for cells. Without `shortcuts/` the judge is slower, and
gives the same verdicts.
"""
