# `make bench BENCH='--rows 200000 --only rows'` passes BENCH to tests/bench/rows.py.
.PHONY: bench
bench: all
	@scripts/need-packages test bench
	PYTHONPATH=tests/e2e $(PYTHON) tests/bench/rows.py $(BENCH)
	$(if $(findstring --only,$(BENCH)),,set -e; for part in round_trips memory history init serve; do \
		PYTHONPATH=tests/e2e $(PYTHON) tests/bench/$$part.py; done)
