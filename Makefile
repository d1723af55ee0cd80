PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin
WORKFLOW := Snakefile workflow/rules

.PHONY: run test test-slow test-all lint format bench

run: .venv/installed
	$(BIN)/dkrlvoc run --cores $(CORES) --configfile "$(or $(CONFIG),config/config.yaml)"

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup -m "not slow"

# The tests that install a wheel, build a conda environment, submit to Slurm or take minutes.
test-slow: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup -m slow

test-all: test test-slow

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/snakefmt --check $(WORKFLOW)
	$(BIN)/snakemake --lint

format: .venv/installed-dev
	$(BIN)/ruff format
	$(BIN)/snakefmt $(WORKFLOW)

bench: .venv/installed
	$(BIN)/python benchmarks/search_speed.py
	$(BIN)/python benchmarks/wavelet_speed.py

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
	"dkrlvoc needs Python 3.11 or newer, and $(PYTHON) is %d.%d. Name another: make run PYTHON=python3.12" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
