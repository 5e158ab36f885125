PYTHON ?= python3
# Each test process keeps to one BLAS thread, since the processes already fill the cores.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 .venv/bin/python -m pytest -q -n auto --dist worksteal

.PHONY: demo test lint benchmark browser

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

# The doctests and a large fit of each family in Pyodide, against this machine's. It needs Node.
browser: .venv/.package .venv/browser/site
	.venv/bin/python tests/browser/check.py > .venv/browser/expected.json
	node tests/browser/run.mjs .venv/browser

.venv/browser/site: | .venv/.package
	npm install --silent --prefix .venv/browser pyodide@314
	.venv/bin/pip install -q --target $@ --only-binary :all: --ignore-requires-python \
		--platform pyemscripten_2026_0_wasm32 --python-version 3.14 'numpy<3' joblib threadpoolctl

.venv/.package: setup.cfg
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e .
	touch $@

.venv/.dev: .venv/.package
	.venv/bin/pip install -q -e '.[dev]'
	touch $@
