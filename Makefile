PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install
INSTALLED := .venv/installed

.PHONY: demo test test-spark test-plain quick long lint bench paper models dist docs settings guide clean

demo: $(INSTALLED)
	$(BIN)/samehand demo --out out/demo
	$(BIN)/samehand check out/demo out/demo/new-posts.csv --watch out/demo/banned.txt

# Side by side, since Spark's tests leave a core idle for a third of their time.
test: $(INSTALLED)
	$(MAKE) -j2 test-spark test-plain

test-spark: $(INSTALLED)
	$(BIN)/python -m pytest -m "spark and not long"

test-plain: $(INSTALLED)
	$(BIN)/python -m pytest -m "not spark and not long" --quiet -p no:cacheprovider

quick: $(INSTALLED)
	$(BIN)/python -m pytest -m "not spark and not slow and not long" --numprocesses 2 --dist loadfile

long: $(INSTALLED)
	$(BIN)/python -m pytest -m long

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(INSTALLED)
	$(BIN)/python benchmarks/run.py $(ROWS)

paper: $(INSTALLED)
	$(BIN)/python benchmarks/string_kernel_paper.py $(CONTESTS)

models: $(INSTALLED)
	$(BIN)/samehand models $(if $(TREEBANKS),--treebanks "$(TREEBANKS)")

dist: $(INSTALLED)
	$(BIN)/python scripts/dist.py

docs settings: $(INSTALLED)
	$(BIN)/python scripts/commands_page.py > docs/reference/commands.md
	$(BIN)/python scripts/settings_page.py > docs/reference/settings.md
	$(BIN)/python scripts/measures_page.py > docs/reference/measures.md
	$(BIN)/python scripts/results_page.py > docs/results.md

guide: $(INSTALLED)
	$(BIN)/python scripts/guide.py
	$(BIN)/samehand demo --out build/demo
	$(BIN)/python scripts/screenshots.py build/demo

clean:
	rm -rf .venv build dist

# The JARs are fetched when Spark first starts.
$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "samehand needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet -r requirements.lock
	$(INSTALL) --quiet --no-deps --editable .
	touch $@
