import csv


def test_run_takes_real_queries_through_two_local_models(cli, project, data, tmp_path):
    with (data / "queries/urs.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    english = [row for row in rows if row[header.index("language")] == "EN"][:60]
    with (tmp_path / "en.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *english])
    cli("model", "add", "smol", "--local", "HuggingFaceTB/SmolLM2-135M-Instruct", "--max-tokens", 8)
    cli("model", "add", "t5", "--local", "google/flan-t5-small", "--max-tokens", 8)
    call = ("run", "p", tmp_path / "en.csv", "--models", "smol,t5", "--json")

    routed = cli(*call).json["routed"]
    status, queries = cli("status", "p", "--json").json, cli("queries", "p").rows
    assert status["read"] == status["added"] == status["kept"] + status["dropped"] == 60
    assert status["kept"] == routed + status["kept_by_stage"]["unscored"]
    assert 27 < routed == project.tasks.count() < 37
    for category in {query["category"] for query in queries}:
        scored = [q for q in queries if q["category"] == category and q["difficulty"] is not None]
        easy = [query["difficulty"] for query in scored if query["dropped"]]
        assert max(easy, default=0) <= min(q["difficulty"] for q in scored if not q["dropped"])
    assert cli(*call).json["routed"] == 0
    assert cli("queries", "p").rows == queries
