"""What spans the stages: the front page, a query's page, `run`, `status` and the demo."""
