"""Loading models from the Hugging Face hub, its cache, or a folder."""

import os
import threading
from collections.abc import Callable
from typing import TypeVar

from benchwright.errors import Refused

T = TypeVar("T")

# transformers patches torch globally while it builds a model, so loads must not overlap.
_loading = threading.Lock()


def load(name: str, loader: Callable[[bool], T]) -> T:
    """Call `loader(local_files_only)`, cache first, so that a cached model needs no hub."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with _loading:
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            try:
                return loader(True)
            except Exception:
                return loader(False)
        # Each layer below has errors of its own, for no network, no such model or a bad file.
        except Exception as error:
            cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
            raise Refused(f"The model {name} cannot be downloaded or loaded: {cause}.") from error
