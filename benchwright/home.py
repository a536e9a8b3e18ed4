"""Where data lives. Imported before Django is configured."""

import os
import secrets
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# The wheel carries templates/ and fixtures/ inside the package; a checkout keeps them beside it.
_RESOURCES = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES = _RESOURCES / "templates"
FIXTURES = _RESOURCES / "fixtures"


def locate() -> Path:
    chosen = os.environ.get("BENCHWRIGHT_HOME") or platformdirs.user_data_dir("benchwright")
    return Path(chosen).expanduser().resolve()


def create(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)


@cache
def secret_key(home: Path) -> str:
    """Return the home's key, making it on first use."""
    from filelock import FileLock

    path = home / "secret_key"
    if not path.exists():
        create(home)
        with FileLock(home / "secret_key.lock"):
            if not path.exists():
                # mkstemp gives mode 600, and the rename means that nobody reads half a key.
                descriptor, temporary = tempfile.mkstemp(dir=home)
                with os.fdopen(descriptor, "w") as file:
                    file.write(secrets.token_urlsafe(50))
                Path(temporary).replace(path)
    return path.read_text().strip()
