PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-consumers test-demo lint messages

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.txt --editable '.[dev]'
	touch $@

# For example: make demo ARGS='--port 8080 --home /tmp/demo'
demo: install
	$(BIN)/benchwright demo $(ARGS)

test: install
	$(BIN)/pytest -n 2 --dist worksteal -m 'not demo and not consumers' $(ARGS)

# The tools that read exports pin other versions, so they have an environment of their own.
.venv-consumers/installed: tests/exports/consumers.txt
	$(PYTHON) -m venv .venv-consumers
	.venv-consumers/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	touch $@

test-consumers: install .venv-consumers/installed
	$(BIN)/pytest -m consumers

test-demo: install
	$(BIN)/pytest -m demo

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
