PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test quick lint reference bench bench-tagging

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/nerloom tag biomedical-full --text "Pembrolizumab was given for BRAF V600E melanoma after COVID-19 in mice."
	$(BIN)/nerloom train gru-scanet --data sample --set training.epochs=5 --out runs/demo --overwrite
	$(BIN)/nerloom tag runs/demo --text "The patient was given heparin for renal failure."

test: install
	$(BIN)/pytest --numprocesses=2 --dist=worksteal

# Without the tests marked slow.
quick: install
	$(BIN)/pytest --numprocesses=2 --dist=worksteal -m "not slow"

# The generated pages of docs/reference.
reference: install
	$(BIN)/python tools/reference.py

# Other flags leave the committed results alone: make bench ARGS="--device cuda -k bert"
ARGS ?= --results=benchmarks/results/speed.json
bench: install
	OMP_NUM_THREADS=$${OMP_NUM_THREADS:-1} ORT_DISABLE_TELEMETRY=1 \
		$(BIN)/pytest benchmarks/speed --benchmark-quiet $(ARGS)

# The bundled models alone. RELEASE is the python of an install of ba059d9; RECORDS takes a slice.
TAGGING = parquet or real_file or test_bundled or test_workers or test_compiling or test_start
bench-tagging: install
	OMP_NUM_THREADS=1 $(BIN)/pytest benchmarks/speed --benchmark-quiet -k "$(TAGGING)" \
		--pubmed=$(PUBMED) --release=$(RELEASE) $(RECORDS:%=--records=%) $(ARGS)
	$(BIN)/python benchmarks/speed_tables.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
