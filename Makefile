# `make help` lists the targets. Each installs what it needs.

PYTHON ?= python3
export PYTHON

BIN := .venv/bin
SETUP := sh scripts/setup.sh python libpython
PYTEST := $(BIN)/pytest -n auto --dist worksteal
BENCHMARK := PYTHONPATH=scripts $(BIN)/python -m benchmarks
VHDL = $(shell find rtl verif examples -name '*.vhd')

.DEFAULT_GOAL := help
.PHONY: help demo test lint format clean user-tools dev-tools

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 18

demo: user-tools ## Train, export and verify a cascade and an MLP
	$(BIN)/python examples/demo.py build/demo

test: dev-tools ## Run the tests; TEST=WORDS selects some
	$(PYTEST) $(if $(TEST),-k '$(TEST)')

lint: .venv/dev ## Check the Python (ruff, mypy) and the VHDL (vsg)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/vsg -c vsg.yaml --all_phases -of syntastic -f $(VHDL)

format: .venv/dev ## Rewrite the sources in the house style
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/vsg -c vsg.yaml --fix -of syntastic -f $(VHDL)

clean: ## Remove all that was built, but keep the virtual environment
	rm -rf build dist

include $(wildcard scripts/make/*.mk)

user-tools: .venv/user
	@$(SETUP) ghdl

dev-tools: .venv/dev
	@$(SETUP) ghdl verilator g++ git

$(BIN)/python:
	@$(SETUP)
	$(PYTHON) -m venv .venv

.venv/user: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@ .venv/user
