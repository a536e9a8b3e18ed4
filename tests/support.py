from django.conf import settings
from django.db import connection
from django.test import Client

from benchwright.access import COMMAND_LINE
from benchwright.accounts.actions import add_user
from benchwright.jobs.runner import run_to_end
from benchwright.models import Job, Role, StoredFile
from tests.contract import ApiClient


class Person:
    """An account with a browser session and an API token."""

    def __init__(self, name, project=None, role=Role.ANNOTATOR, admin=False):
        credentials = add_user(COMMAND_LINE, name, project=project, role=role, admin=admin)
        self.user, self.token = credentials.user, credentials.token
        self.pages = Client()
        self.pages.force_login(self.user)
        self.client = ApiClient(headers={"Authorization": f"Token {self.token}"})

    def call(self, method, path, status, body=None, **options):
        response = getattr(self.client, method)(f"/api/v1/{path}", body, **options)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, path, status=200):
        return self.call("get", path, status)

    def post(self, path, expect=200, /, **body):
        return self.call("post", path, expect, body, content_type="application/json")

    def patch(self, path, expect=200, /, **body):
        return self.call("patch", path, expect, body, content_type="application/json")

    def put(self, path, expect=200, /, **body):
        return self.call("put", path, expect, body, content_type="application/json")

    def upload(self, path, file, expect=202, /, **fields):
        with file.open("rb") as opened:
            return self.call("post", path, expect, {"files": opened, **fields})

    def next(self, **wish):
        response = self.client.post("/api/v1/projects/p/tasks/next/", wish)
        assert response.status_code in (200, 204), response.content
        return response.json() if response.status_code == 200 else None

    def submit(self, task, expect=200, /, **body):
        return self.post(f"tasks/{task['id']}/submit/", expect, **body)

    def page(self, path, form=None, status=200):
        """The page's text; with `form`, the page that posting it leads to."""
        if form is None:
            response = self.pages.get(path, follow=True)
        else:
            response = self.pages.post(path, form, follow=True, headers={"Referer": "/p/p/"})
        assert response.status_code == status
        return response.text


def finish_jobs():
    """Do a worker's part, and return the newest job that was waiting."""
    return [run_to_end(job) for job in Job.objects.active().order_by("pk")][-1]


def item(number, **fields):
    return {
        "id": f"q{number}",
        "question": f"What is {number} squared?",
        "reference": f"{number**2}",
        **fields,
    }


def chat(*texts, system=""):
    """Messages in which the user and the assistant take turns."""
    messages = [{"role": "system", "content": system}] if system else []
    for number, text in enumerate(texts):
        messages.append({"role": "assistant" if number % 2 else "user", "content": text})
    return messages


def on_disk(text):
    """Whether any file of the home holds the text, the database's free pages and log included.

    On PostgreSQL, whether any row does.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            blocks = StoredFile.objects.values_list("blocks__data", flat=True)
            rows = " UNION ALL ".join(
                f'SELECT t::text FROM "{table}" t'
                for table in connection.introspection.table_names()
            )
            held = [*blocks, *(row.encode() for (row,) in cursor.execute(rows).fetchall())]
        return any(text.encode() in each for each in held)
    files = (path for path in settings.HOME.rglob("*") if path.is_file())
    return any(text.encode() in path.read_bytes() for path in files)
