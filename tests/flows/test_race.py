from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

CLIENTS, QUERIES = 16, 80


def test_sixteen_clients_share_no_task_and_lose_no_submission(product, started):
    (product.folder / "log.txt").write_text("".join(f"What is {n}!?\n" for n in range(QUERIES)))
    product.run("ingest", "p", "log.txt")
    product.run("route", "p")
    product.run("policy", "p", "--verifiers", 2)
    root = product.token()
    url, together = product.serve("serve", "--processes", 2)["url"], Barrier(CLIENTS, timeout=120)

    def work(name):
        with product.api(url, root) as client:
            account = {"name": name, "project": "p", "role": "annotator"}
            token = client.post("users/", json=account).raise_for_status().json()["token"]
        done = []
        together.wait()
        with product.api(url, token) as client:
            while (reply := client.post("projects/p/tasks/next/")).status_code != 204:
                task = reply.raise_for_status().json()
                body = {"reference": f"{name} on {task['query']}"}
                body = body if task["kind"] == "write" else {"verdict": "accept"}
                client.post(f"tasks/{task['id']}/submit/", json=body).raise_for_status()
                done.append((name, task))
        return done

    with ThreadPoolExecutor(CLIENTS) as pool:
        done = [each for own in pool.map(work, [f"a{n}" for n in range(CLIENTS)]) for each in own]
    assert len({name for name, _task in done}) > CLIENTS / 2
    assert len({task["id"] for _name, task in done}) == len(done)
    # Nobody had one query twice: not as its writer and verifier, nor as both of its verifiers.
    assert len({(name, task["query"]) for name, task in done}) == len(done)
    written = {t["query"]: f"{name} on {t['query']}" for name, t in done if t["kind"] == "write"}
    assert {row["id"]: row["reference"] for row in product.run("queries", "p").rows} == written
    assert product.sql("SELECT count(*) FROM annotation_review") == [(len(done) - QUERIES,)]
    # The last client to leave may leave a task that it cannot take itself.
    waiting = product.sql("SELECT count(*) FROM annotation_task WHERE state = 'open'")[0][0]
    assert waiting < CLIENTS
    assert len(done) >= 3 * QUERIES - 2 * waiting
