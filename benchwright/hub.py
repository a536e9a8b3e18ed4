"""Loading models from the Hugging Face hub, its cache, or a folder."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from benchwright import proxies
from benchwright.errors import Refused, lacks_space
from benchwright.notices import Notice, quoted, sentences

T = TypeVar("T")

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# transformers patches torch globally while it builds a model, so loads must not overlap.
_loading = threading.Lock()


def load(name: str, loader: Callable[[bool], T]) -> T:
    """Call `loader(local_files_only)`, cache first, so that a cached model needs no hub."""
    with _loading, refusing(name):
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            return loader(True)
        except Exception:
            with _downloading(name):
                return loader(False)


def files(name: str, wanted: Sequence[str]) -> list[Path] | None:
    """Paths of a model's files, cache first. None if the model lacks one of them."""
    if Path(name).is_dir():
        paths = [Path(name, each) for each in wanted]
        return paths if all(path.is_file() for path in paths) else None
    with refusing(name):
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        paths = []
        for each in wanted:
            try:
                found = try_to_load_from_cache(name, each)
                if not found:
                    _check_proxies(name)
                    found = hf_hub_download(name, each)
            except (errors.EntryNotFoundError, errors.HfHubHTTPError):
                return None
            # The cache also remembers that a file does not exist.
            if not isinstance(found, str):
                return None
            paths.append(Path(found))
        return paths


def is_available_locally(name: str) -> bool:
    """Whether the model is a folder, or is in the hub's cache."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return True
    if not _is_hub_id(name):
        return False
    found = (try_to_load_from_cache(name, each) for each in ("config.json", "modules.json"))
    return any(isinstance(path, str) for path in found)


def may_download(name: str) -> bool:
    from huggingface_hub import constants

    return _is_hub_id(name) and not constants.HF_HUB_OFFLINE


def _is_hub_id(name: str) -> bool:
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return True


def _check_proxies(name: str) -> None:
    if may_download(name) and not Path(name).is_dir():
        proxies.require_usable()


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    """Names the proxy in a failure, as the hub's library does not."""
    from huggingface_hub import constants

    _check_proxies(name)
    try:
        yield
    except Refused:
        raise
    except Exception as error:
        proxy = proxies.proxy_for(constants.ENDPOINT)
        if proxy is None or lacks_space(error) or not may_download(name) or Path(name).is_dir():
            raise
        route = Notice(
            "The hub is called through the proxy in %(variable)s.", variable=proxy.variable
        )
        raise Refused(sentences(_failure(name, error), route)) from error


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Turn any failure to download or load the model into a `Refused` that names the cause."""
    try:
        yield
    except Refused:
        raise
    # Each layer below has errors of its own, for no network, no such model or a bad file.
    except Exception as error:
        raise Refused(_failure(name, error)) from error


def _failure(name: str, error: Exception) -> str:
    if lacks_space(error):
        from huggingface_hub.constants import HF_HUB_CACHE

        return Notice(
            "The model %(name)s cannot be downloaded: the disk is full at %(folder)s.",
            name=name,
            folder=HF_HUB_CACHE,
        )
    cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    return Notice(
        "The model %(name)s cannot be downloaded or loaded: %(cause)s.",
        name=name,
        cause=quoted(cause),
    )
