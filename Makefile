PYTHON ?= python3
# Each test process keeps to one BLAS thread, since the processes already fill the cores.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 .venv/bin/python -m pytest -q -n auto

.PHONY: demo test lint benchmark

demo: .venv/.package
	.venv/bin/python -m scratchml demo

test: .venv/.dev
	$(PYTEST) --backend numpy
	$(PYTEST) --backend strict

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

benchmark: .venv/.dev
	.venv/bin/python -m benchmarks

.venv/.package: setup.cfg
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e .
	touch $@

.venv/.dev: .venv/.package
	.venv/bin/pip install -q -e '.[dev]'
	touch $@
