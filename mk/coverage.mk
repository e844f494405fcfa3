# `make coverage` runs the unit and end-to-end tests, prints the share of lines run in each folder, and fails if the
# whole is under 90%. build/coverage/lines.txt lists the lines that were missed.
.PHONY: coverage
COVERED_FOLDERS := alerting checks common service

coverage:
	@scripts/need-packages build demo test coverage
	@[ ! -d build/coverage ] || find build/coverage -name '*.gcda' -delete
	@+$(call build,coverage,build/coverage/odsrecon unit-tests)
	ODSRECON=build/coverage/odsrecon $(PYTEST) $(TESTS)
	@gcovr -j $(JOBS) --root . $(COVERED_FOLDERS:%=--filter %/) --txt build/coverage/lines.txt \
		--csv build/coverage/lines.csv build/coverage
	@awk -F, 'NR > 1 { sub("/.*", "", $$1); all[$$1] += $$2; run[$$1] += $$3; all["total"] += $$2; run["total"] += $$3 } \
		END { count = split("$(COVERED_FOLDERS) total", names, " "); \
			for (i = 1; i <= count; i++) \
				printf "%-9s %5.1f%% of %d lines\n", names[i], 100 * run[names[i]] / all[names[i]], all[names[i]]; \
			exit run["total"] < 0.9 * all["total"] }' build/coverage/lines.csv
