"""The crosstest command."""

import sys

from crosstest.errors import InputError
from crosstest.system.linux import require_linux

try:
    require_linux()  # here, since the commands import modules that only Linux has
except InputError as error:
    print(f"crosstest: {error}", file=sys.stderr)
    sys.exit(2)
