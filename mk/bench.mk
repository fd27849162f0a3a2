# The measurements behind the figures in docs/. They print Markdown, need Linux,
# and want a quiet machine. Each part runs alone too, and takes smaller sizes:
#
#   make bench-waiting BENCHFLAGS='-waiting-n 5000 -delay 15s'
#
# `go run ./bench -help` lists the flags.
BENCHFLAGS ?=

BENCH_DIR := $(TOOLS)/bench
# Not in /tmp, which many systems keep in memory, where a sync costs nothing.
BENCH := TMPDIR='$(BENCH_DIR)' '$(BENCH_DIR)/bench' -rouse bin/rouse
BENCH_PEER = -alertmanager '$(ALERTMANAGER)/usr/bin/prometheus-alertmanager'
BENCH_PARTS := bench-delivery bench-compare bench-crash bench-waiting bench-agents bench-apply bench-lambda bench-manual bench-profile

.PHONY: bench bench-build $(BENCH_PARTS)

# One after another even under -j, since each would slow the others.
bench: ## Measure everything that docs/ states, in about half an hour
	@for part in $(BENCH_PARTS) aws-cost aws-storms; do $(MAKE) --silent $$part || failed=1; done; test -z "$$failed"

bench-build: build
	@go build -o '$(BENCH_DIR)/bench' ./bench

# A short wait for the critical page, since Alertmanager may take minutes.
bench-delivery: bench-build alertmanager ## Measure pages through a relay that is limited, down or fast
	@$(BENCH) $(BENCH_PEER) -scenarios refused,delayed,person,down,flood,latency -wait 150s -runs 1 $(BENCHFLAGS)
	@$(BENCH) $(BENCH_PEER) -scenarios behind-refused,behind-delayed,far-behind-refused,far-behind-delayed -wait 10s -runs 1 $(BENCHFLAGS)
	@$(BENCH) -scenarios down-for-one-person -runs 1 $(BENCHFLAGS)

bench-compare: bench-build alertmanager ## Compare Rouse with Alertmanager
	@$(BENCH) $(BENCH_PEER) -scenarios idle,latency,storm,flood,repeat -runs 5 $(BENCHFLAGS)

# Alertmanager never mails these, so it takes all of the wait.
bench-crash: bench-build alertmanager ## Count the alerts that each of the two mails after a kill -9
	@$(BENCH) $(BENCH_PEER) -scenarios crash -wait 1m -runs 1 $(BENCHFLAGS)

bench-waiting: bench-build ## Measure an engine with many alerts that wait for a stage
	@$(BENCH) -scenarios waiting -runs 1 $(BENCHFLAGS)

bench-agents: bench-build ## Measure an engine with many agents
	@$(BENCH) -scenarios agents -runs 1 $(BENCHFLAGS)

bench-apply: bench-build ## Measure rouse apply of a large catalog
	@$(BENCH) -scenarios apply $(BENCHFLAGS)

# Built as aws-build has SAM build them, and once more for this machine.
bench-lambda: bench-build ## Measure each function's size and start-up
	@rm -rf '$(BENCH_DIR)/arm64' '$(BENCH_DIR)/host'
	@CGO_ENABLED=0 GOARCH=arm64 go build -trimpath -ldflags=-s -o '$(BENCH_DIR)/arm64/' ./functions/...
	@CGO_ENABLED=0 go build -trimpath -ldflags=-s -o '$(BENCH_DIR)/host/' ./functions/...
	@$(BENCH) -scenarios lambda -runs 9 -functions '$(BENCH_DIR)/host' -functions-arm64 '$(BENCH_DIR)/arm64' $(BENCHFLAGS)

bench-manual: bench-build ## Measure the simulator, a replay, an import, the console, schedules and large bodies
	@$(BENCH) -scenarios simulate,replay $(BENCHFLAGS)
	@go test -p 1 -run '^$$' -bench 'Week|Pages|Gaps|Import|Board' ./importer ./shared/engine ./infra/simulator ./shared/console ./shared/oncall > '$(BENCH_DIR)/manual.txt' && \
		go test -count=1 -run TwoThousand -v ./shared/engine >> '$(BENCH_DIR)/manual.txt' || { cat '$(BENCH_DIR)/manual.txt'; false; }
	@awk -f bench/manual.awk '$(BENCH_DIR)/manual.txt'

# The parts of a page's way, none inside another.
PROFILED := \
	'net/http.(*conn).serve' 'rouse/infra/sqlite.(*Store).write' \
	'rouse/shared/engine/delivery.(*Service).compose' 'rouse/infra/mimemessage.Compose' \
	'rouse/infra/smtp.(*Mailer).withConn' 'rouse/shared/engine/delivery.(*attempt).record' \
	'runtime.gcBgMarkWorker' 'runtime.mcall'

bench-profile: bench-build ## Show where the processor's time goes; needs perf
	@set -e; for scenario in 'latency -latency-n 10000' flood; do \
		printf '### Profile of %s\n\n```\n' "$$scenario"; \
		perf record -q -g -e cpu-clock -F 999 -o '$(BENCH_DIR)/perf.data' -- env $(BENCH) -runs 1 -scenarios $$scenario >/dev/null; \
		perf report -i '$(BENCH_DIR)/perf.data' --stdio -g none --children --comm rouse --percentage relative --sort symbol | \
			grep -F $(addprefix -e ,$(PROFILED)) | awk '$$4 !~ /(func|wrap)[0-9]|-fm|Single/ { print $$1, $$4 }'; \
		printf '```\n\n'; \
	done
