"""Benchwright with many tasks, on SQLite or on a PostgreSQL and a Redis of its own."""

import json
import re
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
from public_data import short_questions

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.flows.product import Product
from tests.services import PostgreSQL, Redis

PASSWORD = "plum-orchard-91"
REFERENCE = "这座大桥全长55公里，于2018年10月通车，连接香港、珠海和澳门。"
QUOTE = "大桥于2018年10月24日通车，东起香港，西至珠海和澳门，全长55千米。"
SUBMISSION = {
    "reference": REFERENCE,
    "evidences": [{"url": "https://example.org/", "quote": QUOTE}],
}


def write_log(path, rows):
    with path.open("w") as log:
        log.writelines(f"{json.dumps(row)}\n" for row in rows)
    return path


def new_product(folder):
    folder.mkdir()
    product = Product(folder, patience=3600)
    # Times include a command's start-up, as a user's do.
    product.forks = False
    return product


def with_tasks(folder, count):
    """On SQLite, with a task for each query that is kept."""
    product = new_product(folder)
    product.run("init", "p")
    product.run("ingest", "p", write_log(folder / "log.jsonl", short_questions(count)))
    product.run("route", "p")
    return product


@contextmanager
def services():
    with closing(PostgreSQL(durable=True)) as postgresql, closing(Redis()) as redis:
        yield postgresql, redis


def moved(product, postgresql, redis):
    product.run("backup", backup := product.folder / "backup.zip")
    other = new_product(product.folder / "moved").use(postgresql, redis)
    other.run("restore", backup)
    return other


def signed_in(product, name):
    """A client with the account's session. The server must be running."""
    link = product.run("user", "add", name, "--project", "p", "--role", "curator", "--json").json
    site = httpx2.Client(
        base_url=product.environment["BENCHWRIGHT_URL"], timeout=600, trust_env=False
    )
    csrf = re.search(r'csrfmiddlewaretoken" value="(\w+)', site.get(link["invite_url"]).text)[1]
    form = {"csrfmiddlewaretoken": csrf, "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert site.post(link["invite_url"], data=form).status_code == 302
    return site, link["token"]
