import atexit
import os
import shutil
import tempfile

os.environ["BENCHWRIGHT_HOME"] = tempfile.mkdtemp(prefix="benchwright-tests-")
atexit.register(shutil.rmtree, os.environ["BENCHWRIGHT_HOME"], ignore_errors=True)
for name in ("BENCHWRIGHT_URL", "BENCHWRIGHT_EMBEDDING_MODEL"):
    os.environ.pop(name, None)

from benchwright.settings import *  # noqa: E402, F403
from benchwright.settings import DATABASES, HOME  # noqa: E402

# A file, so that threads have connections and locks of their own, as they do in use.
DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
