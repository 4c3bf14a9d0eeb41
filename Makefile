PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test

run: .venv/app
	$(BIN)/python app.py $(ARGS)

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

# The pins go in first: a bare range for torch would fetch its newest build.
.venv/app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: .venv/app
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@
