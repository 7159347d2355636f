PYTHON ?= python3
BENCH_PYTHON ?= python3.12
BLENDER_PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: demo test test-all blender lint docs resolve bench soak
.PRECIOUS: .venv/has-%

demo: .venv/has-physics
	$(BIN)/footwork run --tour --plot demo.png

test: .venv/has-test
	$(BIN)/pytest -q -n auto

test-all: test .venv/has-dev
	$(BIN)/pytest -q -n auto tests --beyond-core

blender: .venv-blender/installed

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-docs
	$(BIN)/mkdocs build

resolve: .venv/has-dev
	$(BIN)/python .ci/resolve.py

soak: .venv/has-dev
	$(BIN)/pytest -q -n auto tests -m soak
	$(BIN)/python tests/support/wandering.py $(or $(FOOTWORK_TEST_DATA),../shared/data)
	$(BIN)/python tests/support/button_mashing.py

# culverin, one of the peers, needs Python 3.12 or newer. AGAINST names the commit to compare with.
bench: .venv-bench/installed
	.venv-bench/bin/python benchmarks/against.py $(AGAINST)
	.venv-bench/bin/python benchmarks/speed.py
	.venv-bench/bin/python benchmarks/features.py
	.venv-bench/bin/python benchmarks/scene.py
	.venv-bench/bin/python benchmarks/props.py
	.venv-bench/bin/python benchmarks/animation.py
	.venv-bench/bin/python benchmarks/posing.py
	.venv-bench/bin/python benchmarks/retargeting.py
	.venv-bench/bin/python benchmarks/matching.py $(MODEL)
	.venv-bench/bin/python benchmarks/play.py
	.venv-bench/bin/python benchmarks/network.py
	.venv-bench/bin/python benchmarks/learning.py
	.venv-bench/bin/python benchmarks/navigation.py
	.venv-bench/bin/python benchmarks/crowds.py
	.venv-bench/bin/python benchmarks/playtest.py
	.venv-bench/bin/python benchmarks/starting.py
	.venv-bench/bin/python benchmarks/limits.py
	.venv-bench/bin/python benchmarks/scaling.py

# Each target installs only the extra that it needs.
.venv/has-%: pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing. The first time, this compiles footwork's kernels for about a minute."
	$(BIN)/pip install --quiet -e '.[$*]'
	touch $@

.venv-bench/installed: pyproject.toml
	$(BENCH_PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet -e '.[bench]'
	@# These two ask for Qt, VTK and a robot simulator, which the benchmarks do not use.
	.venv-bench/bin/pip install --quiet --no-deps jupedsim==1.4.2 pyrvo==0.4.3
	touch $@

# Blender's module is built for one Python, and needs an older NumPy than footwork does.
.venv-blender/installed:
	$(BLENDER_PYTHON) -m venv .venv-blender
	.venv-blender/bin/pip install --quiet bpy==5.0.1
	touch $@
