"""A third project for the kept fixtures, with rows in the tables that the other two leave empty."""

import json
from pathlib import Path

from tests.model_server import ModelServer, by_keyword, opinion, says

DEMO = Path(__file__).parents[2] / "fixtures/demo"
TEMPLATE = "You are the help desk of a small railway. Answer briefly, and stay polite. " * 3
QUOTE = "The Nile is about 6,650 km long, and flows north into the Mediterranean Sea."
CRITERIA = [{"text": "Advises rest", "points": 5}, {"text": "Advises whisky", "points": -2}]
ROAD = f"""
    init r --taxonomy general
    member set r cora --role curator
    member set r ann
    user add ben --project r
    user add vera --project r --role viewer
    model add mock --url URL --remote-name mock --system-prompt prompt.txt
    ingest r facts.jsonl
    route r --unscored
    library add r rivers.txt
    record r rated.jsonl
    judge fit r ours --to nurse
    policy r --model mock --fetch --private-hosts 127.0.0.1
    audit r --sample 30
    work next r --kind verify --as ann
    work verdict r TASK accept --as ann
    control mark r QUERY
    publishing r --metadata channel --required personal-data
    set create r first
    set approve r first --as cora
    release r 1.0 --set first
    evaluate r 1.0 --models mock --judge mock
    policy r --entry-controls 1
    work next r --kind verify --as ben
    work verdict r TASK accept --as ben
    ingest r {DEMO}/chats-zh.jsonl templated.jsonl
    taxonomy map r 杂项 --clear
    dedup r --fast
    screen r --model mock --sample 3
    route r --unscored
"""
READINGS = [
    *("status r", "queries r", "control list r", "library list r", "judge list r"),
    *("doubt list r", "pair list r", "taxonomy map r", "member list r", "trend r"),
]


def reply_to(call):
    if "self_contained" in call.prompt:
        return says(opinion())
    if "</criterion>" in call.prompt:
        return by_keyword(call)
    if '"claims"' in call.prompt:
        return says('{"claims": [{"words": "It ends in the sea.", "verdict": "supported"}]}')
    return says("Get some rest." if call.prompt == "Be brief." else '{"Overall Score": 7}')


def write_inputs(folder, url):
    def write(name, rows):
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))

    facts = [
        {"id": n, "question": f"What is {n} cubed?", "reference": str(n**3), "channel": "web"}
        for n in range(2, 18)
    ]
    evidences = [{"url": f"{url}/nile", "quote": QUOTE}]
    nile = {"question": "Where does the Nile end?", "reference": "It ends in the Mediterranean."}
    cold = {"id": "cold", "question": "I have a cold. What now?", "criteria": CRITERIA}
    write("facts.jsonl", [*facts, {"id": "nile", **nile, "evidences": evidences}, cold])
    rated = [
        {"question_id": n, "model_id": f"m{off}", "answer": f"It is {n**3 + off}."}
        | {"rater": "nurse", "score": 9 - 3 * off}
        for n in range(2, 18)
        for off in range(3)
    ]
    verdict = {"question_id": "cold", "model_id": "m0", "answer": "Rest.", "rater": "nurse"}
    write("rated.jsonl", [*rated, *(verdict | {"criterion": n, "met": n == 1} for n in (1, 2))])
    asked = [f"When does train {n} leave?" for n in range(30)]
    asked += ["How can I buy a ticket?", "How do I get a ticket?", "Where can I buy a ticket?"]
    labelled = ({"question": TEMPLATE + text, "category": "杂项"} for text in asked)
    write("templated.jsonl", [*labelled, {"question": "Write a haiku.", "category": "Writing"}])
    (folder / "rivers.txt").write_text(QUOTE)
    (folder / "prompt.txt").write_text("Be brief.")


def fill(product, follow):
    product.environment.pop("BENCHWRIGHT_NLI_MODEL")
    with ModelServer() as server:
        server.script = reply_to
        write_inputs(product.folder, server.url)
        follow(product, ROAD.replace("URL", server.url))
    product.run("model", "edit", "mock", "--url", "http://127.0.0.1:1/v1")


def leave_work_unfinished(api):
    """A claim that no worker has read, and criteria that none has tried."""
    task = api.post("projects/r/tasks/next/", json={"kind": "write"})
    path = f"tasks/{task.json()['id']}/"
    typed = {"reference": "The Nile is 6,650 km long.", "evidences": [{"url": "", "quote": QUOTE}]}
    api.post(f"{path}check/", json=typed).raise_for_status()
    tried = {"reference": typed["reference"], "criteria": CRITERIA}
    api.post(f"{path}criteria/", json=tried).raise_for_status()
