# `make fuzz` runs each target for FUZZ_SECONDS; `make fuzz FUZZ=dates` runs one. Inputs stay in build/fuzz/corpus/.
.PHONY: fuzz
FUZZ_SECONDS ?= 300
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))

# Warnings are the business of gcc and clang-tidy.
fuzz:
	@scripts/need-packages build fuzz
	@+$(call build,fuzz,CC=clang CFLAGS=-w $(FUZZ:%=build/fuzz/tests/fuzz/fuzz_%))
	@set -e; for target in $(FUZZ); do \
		echo "  fuzz $$target"; \
		mkdir -p build/fuzz/corpus/$$target; \
		LSAN_OPTIONS=suppressions=tests/e2e/leaks.txt:print_suppressions=0 \
		G_SLICE=always-malloc G_DEBUG=fatal-criticals \
		build/fuzz/tests/fuzz/fuzz_$$target build/fuzz/corpus/$$target \
			-max_total_time=$(FUZZ_SECONDS) -timeout=60 -dict=tests/fuzz/words.txt -verbosity=0 \
			-print_final_stats=1 -artifact_prefix=build/fuzz/$$target-; \
	done
