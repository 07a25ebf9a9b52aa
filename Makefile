# Each target builds the virtual environment that it needs, once.
PYTHON ?= python3

.PHONY: train test test-all test-bounds check test-language test-rllib test-oldest test-newest test-wheel benchmark

train: .venv/installed
	.venv/bin/python train.py $(ARGS)

test: ONLY = -m "not slow"
test test-all: .venv-test/installed
	.venv-test/bin/python -m pytest -n 2 --dist loadfile --ignore tests/rllib $(ONLY) $(ARGS)

# Compiled code checks no bounds, except here. Numba would mix the two kinds in one cache.
test-bounds: .venv-test/installed
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/build/bounds .venv-test/bin/python -m pytest \
		-n 2 --dist loadfile -m "not slow" --ignore tests/test_docs.py \
		$(addprefix --ignore tests/,frameworks language playing rllib) $(ARGS)

# mypy and import-linter need the folder agents/ under the name that it is imported by.
check: .venv-test/installed
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	mkdir -p build/names && ln -sfn ../../agents build/names/teenpatti_agents
	MYPYPATH=build/names .venv-test/bin/mypy -p teenpatti_env -p teenpatti_agents
	MYPYPATH=build/names .venv-test/bin/mypy train.py evaluate.py examples benchmarks
	PYTHONPATH=build/names .venv-test/bin/lint-imports --no-cache

# Downloads a small language model, and serves it with llama.cpp: yours, or else conda-forge's.
test-language: .venv-language/installed
	command -v llama-server || test -d .venv-language/llama || \
		micromamba create -q -y -p $(CURDIR)/.venv-language/llama -c conda-forge 'llama.cpp=*=cpu*'
	PATH="$$PATH:$(CURDIR)/.venv-language/llama/bin" HF_HUB_DISABLE_TELEMETRY=1 \
		.venv-language/bin/python -m pytest tests/language/real_model.py

# RLlib pins its own gymnasium, so it has its own environment.
test-rllib: .venv-rllib/installed
	.venv-rllib/bin/python -m pytest tests/rllib

test-oldest test-newest:
	PYTHON=$(PYTHON) bash .ci/versions $(@:test-%=%)

test-wheel:
	PYTHON=$(PYTHON) bash .ci/installs

benchmark: .venv-peers/installed
	for name in tables jax_game threads aec startup solver training; do \
		.venv-peers/bin/python benchmarks/$$name.py || exit; done
	.venv-peers/bin/python benchmarks/solver.py --sizes
	.venv-peers/bin/python benchmarks/training.py threads
	for part in speed players variance coverage; do \
		.venv-peers/bin/python benchmarks/evaluation.py $$part || exit; done
	for part in agreement speed; do .venv-peers/bin/python benchmarks/review.py $$part || exit; done

.venv/installed: EXTRAS = train,report,render,web
.venv-test/installed: EXTRAS = dev
.venv-language/installed: EXTRAS = test-language
.venv-rllib/installed: EXTRAS = rllib,test
.venv-peers/installed: EXTRAS = train,peers
%/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $*
	$*/bin/pip install -q -c constraints.txt torch
	$*/bin/pip install -q -c constraints.txt -e '.[$(EXTRAS)]'
	touch $@
