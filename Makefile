# Needs only Python 3.11+ and make. Pass arguments with ARGS, as in: make run ARGS=--no-browser
PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11,$(shell \
	$(name) -c 'import sys; assert sys.version_info >= (3, 11)' 2>/dev/null && echo $(name))))
NEED_PYTHON = $(or $(PYTHON),$(error Roundtable needs Python 3.11 or newer. Install it, or run: make PYTHON=/path/to/python))
UV ?= $(if $(shell command -v uv),uv,.tools/bin/uv)
BIN := .venv/bin
INSTALLED := .venv/.installed
COMPILE = $(UV) pip compile --quiet --universal --python-version 3.11 --generate-hashes --custom-compile-command 'make lock'

.PHONY: run test lint chaos bench eval install lock

run: $(INSTALLED)
	@exec $(BIN)/roundtable up $(ARGS)

# More processes than two cores, as many tests wait. In file order, so that the slow acceptance tests start first.
test: $(INSTALLED)
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 7 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: $(INSTALLED)
	$(BIN)/python -m bench.chaos $(ARGS)

bench: $(INSTALLED)
	$(BIN)/python -m bench.run $(ARGS)

eval: $(INSTALLED)
	@exec $(BIN)/python -m evals.run $(ARGS)

install: $(INSTALLED)

# Keeps the pins that still fit pyproject.toml; ARGS=--upgrade moves them.
lock: | $(filter .tools/%,$(UV))
	$(COMPILE) pyproject.toml -o requirements.txt $(ARGS)
	$(COMPILE) --group build -c requirements.txt -o requirements-build.txt $(ARGS)
	$(COMPILE) pyproject.toml --group dev -c requirements.txt -c requirements-build.txt -o requirements-dev.txt $(ARGS)

$(INSTALLED): pyproject.toml requirements-dev.txt | $(filter .tools/%,$(UV))
	@echo "Installing into .venv"
	@test -x $(BIN)/python || $(UV) venv --quiet --clear --python "$$($(NEED_PYTHON) -c 'import sys; print(sys.executable)')" .venv
	@$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --require-hashes -r requirements-dev.txt
	@$(UV) pip install --quiet --python $(BIN)/python --no-deps --no-build-isolation -e .
	@touch $@

# Debian and Ubuntu package pip and venv apart from Python, and either will do.
.tools/bin/uv:
	@echo "Fetching uv into .tools"
	@if $(NEED_PYTHON) -m pip --version >/dev/null 2>&1; \
	then $(PYTHON) -m pip install --quiet --disable-pip-version-check --no-user --target .tools uv; \
	else $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet --disable-pip-version-check uv; fi
