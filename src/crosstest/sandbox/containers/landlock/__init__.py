"""The launcher that needs no namespace. See docs/images.md.

    support.py   whether this kernel can, and the remedies where it cannot
    entry.py     closes the user's files with Landlock, and starts the harness
    calls.py     the system-call filter, for what Landlock does not cover
    warden.py    stays outside, and decides the calls that the filter cannot

All but support.py run under the image's Python, so they use the standard library only.
"""
