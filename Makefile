PYTHON ?= python3
BIN := .venv/bin

.PHONY: install install-cpu demo test test-flows test-postgresql test-consumers test-wheel lint messages

install: .venv/installed

# PyTorch's own index has the CPU build, which is several GB smaller than PyPI's on Linux.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
install-cpu:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-deps --index-url $(TORCH_INDEX) $$(grep ^torch== requirements.txt)
	$(MAKE) install

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile \
		--constraint requirements.txt --editable '.[dev]'
	touch $@

# For example: make demo ARGS='--port 8080 --home /tmp/demo'
demo: install
	$(BIN)/benchwright demo $(ARGS)

test: install
	$(BIN)/pytest -n 2 --dist worksteal --ignore tests/flows -m 'not consumers' $(ARGS)

# Whole roads, through real processes and a browser.
test-flows: install
	$(BIN)/pytest -n 2 --dist worksteal tests/flows -m 'not wheel' $(ARGS)

ON_BOTH := tests/flows/test_race.py tests/flows/test_releasing.py tests/flows/test_coding.py \
	tests/upgrading/test_upgrading.py::test_no_migration_has_lost_a_trigger \
	'tests/compatibility/test_kept.py::test_its_data_opens_whole[backup-0.1.0]' \
	tests/benchwright/test_jobs.py tests/benchwright/test_security.py \
	tests/benchwright/test_routes.py::test_every_page_renders_and_users_text_stays_text \
	tests/curation/test_ingest.py tests/curation/test_tallies.py tests/curation/test_privacy.py \
	tests/curation/test_slices.py tests/curation/test_histories.py::test_erasing_a_turn_takes_it_out_of_later_turns \
	tests/annotation/test_tasks.py tests/exports/test_releases.py tests/exports/test_building.py \
	tests/evaluation/test_runs.py

test-postgresql: install
	BENCHWRIGHT_TEST_ON=postgresql $(BIN)/pytest $(ON_BOTH) $(ARGS)

# The tools that read exports pin other versions, so they have an environment of their own.
.venv-consumers/installed: tests/exports/consumers.txt
	$(PYTHON) -m venv .venv-consumers
	.venv-consumers/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	touch $@

test-consumers: install .venv-consumers/installed
	$(BIN)/pytest -m consumers tests/exports/test_consumers.py

test-wheel: install
	$(BIN)/pytest tests/flows/test_wheel.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && \
		$(BIN)/benchwright --home "$$home" makemigrations --check --dry-run

# Collects new text for translation and compiles the catalogue. Needs GNU gettext.
messages: install
	$(BIN)/django-admin makemessages --settings benchwright.settings --locale zh_Hans \
		--no-location --no-obsolete --no-wrap --ignore tests --ignore benchmarks
	sed -i.old '/^"POT-Creation-Date/d' $(CATALOGUE).po && rm $(CATALOGUE).po.old
	msgfmt --check-format --output-file $(CATALOGUE).mo $(CATALOGUE).po

CATALOGUE := benchwright/locale/zh_Hans/LC_MESSAGES/django
