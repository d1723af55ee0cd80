PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin
WORKFLOW := Snakefile workflow/rules

.PHONY: run test test-all lint format bench

run: .venv/installed
	$(BIN)/snakemake --cores $(CORES) $(if $(CONFIG),--configfile "$(CONFIG)")

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup -m "not slow"

# Adds the tests that install a wheel, build a conda environment, start Slurm or take minutes.
test-all: test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup -m slow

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
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
