import atexit
import os
import shutil
import tempfile

from tests.services import PostgreSQL

os.environ["BENCHWRIGHT_HOME"] = tempfile.mkdtemp(prefix="benchwright-tests-")
atexit.register(shutil.rmtree, os.environ["BENCHWRIGHT_HOME"], ignore_errors=True)
if os.environ.get("PYTEST_XDIST_WORKER"):
    # Each worker has a core. Threads that spin for another's take several times as long.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
for name in ("BENCHWRIGHT_URL", "BENCHWRIGHT_EMBEDDING_MODEL", "DATABASE_URL", "CELERY_BROKER_URL"):
    os.environ.pop(name, None)
# Loading it takes seconds, so only the tests of its checks turn it on.
os.environ["BENCHWRIGHT_NLI_MODEL"] = ""

POSTGRESQL = None
if os.environ.get("BENCHWRIGHT_TEST_ON") == "postgresql":
    POSTGRESQL = PostgreSQL()
    atexit.register(POSTGRESQL.close)
    os.environ["DATABASE_URL"] = POSTGRESQL.url()

from benchwright.settings import *  # noqa: E402, F403
from benchwright.settings import DATABASES, HOME  # noqa: E402

if not POSTGRESQL:
    # A file, so that threads have connections and locks of their own, as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Or each test client would begin by listing all static files.
WHITENOISE_AUTOREFRESH = True
