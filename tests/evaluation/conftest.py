import json
import re

import pytest

from tests.model_server import says
from tests.support import item


@pytest.fixture
def squares(adopt):
    """Version 1.0: four sums in two categories."""
    adopt("1.0", *(item(n, category="odd" if n % 2 else "even") for n in range(2, 6)))


@pytest.fixture
def record(cli, file):
    """Record a rater's scores, given as a list for each model, of the items q2, q3 and so on."""

    def run(rater, texts=True, **scores):
        rows = [
            {"question_id": f"q{n}", "model_id": model, "rater": rater, "score": score}
            | ({"answer": f"{model} on {n}"} if texts else {})
            for model, own in scores.items()
            for n, score in enumerate(own, 2)
            if score is not None
        ]
        cli("record", "p", file(rows, "ratings.jsonl"))

    return run


@pytest.fixture
def board(cli):
    def show(*options, version="1.0"):
        text = cli("leaderboard", "p", version, "--json", *options).out
        assert "NaN" not in text
        return json.loads(text)

    return show


@pytest.fixture
def models(server, cli):
    """`good` squares, `bad` does not, and `judge` quotes the reference in its critique."""

    def script(call):
        if call.model != "judge":
            number = int(re.search(r"\d+", call.prompt)[0])
            return says(f"It is {number**2 if call.model == 'good' else number}.")
        reference = re.search(r"<reference_answer>\n(.*)\n", call.prompt)
        right = reference and f"It is {reference[1]}." in call.prompt
        verdict = f'{{"Correctness": {8 if right else 1}, "Overall Score": {9 if right else 2}}}'
        return says(f"The reference says {reference and reference[1]}.\n{verdict}")

    for name in ("good", "bad", "judge"):
        server.add(cli, name)
    server.script = script
    return server
