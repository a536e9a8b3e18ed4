"""Whether the library's passages have the answers, and how long a suggestion takes among 50,000.

    BENCHWRIGHT_TEST_DATA=DIR .venv/bin/python benchmarks/library.py

The weight of the embeddings was chosen on the even questions, so the figures are for the odd ones.
"""

import os
import resource
import tempfile
import time
from statistics import fmean, median

import django
from public_data import DATA, rows

PASSAGES = 50_000


def main():
    from django.test import Client

    from annotation.library.actions import add_documents, start_embedding
    from annotation.library.searching import search_library
    from annotation.models import Document, Passage
    from benchwright.access import COMMAND_LINE
    from benchwright.accounts.actions import add_user
    from benchwright.database.upgrading import prepare_home
    from benchwright.jobs.runner import run_to_end
    from curation.classify.actions import init_project
    from curation.sources.uploads import from_paths

    prepare_home()
    project = init_project(COMMAND_LINE, "p")
    questions = rows("library/questions.jsonl")[1::2]

    def answered():
        found = (search_library(COMMAND_LINE, project, row["question"], 3) for row in questions)
        pairs = zip(questions, found, strict=True)
        return fmean(any(row["answer"] in each.quote for each in best) for row, best in pairs)

    with from_paths([str(DATA / "library/documents.jsonl")]) as uploads:
        add_documents(COMMAND_LINE, project, uploads)
    print(f"The answer is in the first three, by words: {answered():.3f}")
    started = time.perf_counter()
    run_to_end(start_embedding(COMMAND_LINE, project))
    originals = list(Passage.objects.all())
    print(f"Embedding {len(originals)} passages: {time.perf_counter() - started:.1f} s")
    print(f"By words and embeddings: {answered():.3f}")

    client = Client(headers={"Host": "127.0.0.1"})
    client.force_login(add_user(COMMAND_LINE, "ann", project=project).user)

    def seconds(row):
        started = time.perf_counter()
        typed = {"question": row["question"], "reference": row["answer"]}
        assert "blockquote" in client.post("/p/p/library/suggest/", typed).text
        return time.perf_counter() - started

    small = median(map(seconds, questions[:50]))
    # Copies cost a search as much as new passages would, and need no embedding.
    model = project.documents.first().embedded_with
    for number in range(PASSAGES // len(originals)):
        copy = Document.objects.create(
            project=project, name=number, characters=0, embedded_with=model
        )
        Passage.objects.bulk_create(
            Passage(document=copy, text=each.text, terms=each.terms, vector=each.vector)
            for each in originals
        )
    first, *others = map(seconds, questions[:51])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(
        f"A suggestion among {Passage.objects.count():,}: median {median(others) * 1000:.0f} ms, "
        f"longest {max(others) * 1000:.0f} ms, {median(others) / small:.1f} times as long. "
        f"The first takes {first:.1f} s. Peak {peak} MB."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(BENCHWRIGHT_HOME=home, DJANGO_SETTINGS_MODULE="benchwright.settings")
        django.setup()
        main()
