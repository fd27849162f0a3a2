# make test runs only the seeds. A failing input is saved in its package's testdata/fuzz.
FUZZTIME ?= 10s

.PHONY: fuzz

fuzz: ## Fuzz each parser for FUZZTIME
	@failed=; for file in $$(grep -rl --include='*_test.go' '^func Fuzz' agent client cmd importer infra shared); do \
		for name in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\).*/\1/p' $$file); do \
			echo "$$file: $$name"; \
			go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s ./$$(dirname $$file) || failed="$$failed $$name"; \
		done; \
	done; \
	test -z "$$failed" || { echo "failed:$$failed"; exit 1; }
