"""Python runs this first in each process of the locked vLLM, which then finds no FlashInfer and uses other kernels.

FlashInfer downloads and compiles kernels at start-up. vLLM 0.35 has no switch for all of it, and hiding nvcc is not
enough, since its choice of an attention backend only tries the import.
"""

import sys

sys.modules["flashinfer"] = None  # type: ignore[assignment]
