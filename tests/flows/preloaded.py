"""What the process that is forked imports once, for all its forks. See forking.py.

Nothing here may read a setting for good, open the database or start a thread.
"""

import gc
import importlib
import os

import django
from django.core.management import get_commands, load_command_class
from django.db.migrations.loader import MigrationLoader
from django.urls import get_resolver

from benchwright.cli import PRODUCT_COMMANDS

# Those that the product imports late. Hugging Face's are left out: they read variables on import.
LIBRARIES = [
    *("celery.apps.worker", "httpx2", "psycopg", "redis", "numpy", "scipy.sparse"),
    *("sklearn.linear_model", "sklearn.feature_extraction.text", "tokenizers", "onnx"),
    # Each fork imports the parent's main script again.
    "pytest",
]

os.environ["DJANGO_SETTINGS_MODULE"] = "benchwright.settings"
django.setup()
get_resolver().reverse("login")
MigrationLoader(None)
for name in PRODUCT_COMMANDS:
    load_command_class(get_commands()[name], name)
for name in ["tests.flows.forking", *LIBRARIES]:
    importlib.import_module(name)
# Or each fork's garbage collector would touch, and so copy, all of this.
gc.freeze()
