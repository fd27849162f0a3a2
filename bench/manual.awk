# Turns what `go test` prints for `make bench-manual` into Markdown.

BEGIN { print "### Benchmarks\n\n| Benchmark | ms | CPU ms | Items read | Index entries read |\n|---|--:|--:|--:|--:|" }

/^Benchmark.* ns\/op/ {
	sub(/^Benchmark/, "", $1)
	sub(/-[0-9]+$/, "", $1)
	figure["cpu-ms/op"] = figure["gets/op"] = figure["entries/op"] = "-"
	for (i = 5; i < NF; i += 2) figure[$(i + 1)] = int($i)
	printf "| %s | %.1f | %s | %s | %s |\n", $1, $3 / 1e6, figure["cpu-ms/op"], figure["gets/op"], figure["entries/op"]
}

/^=== .*groupBy=/ { groupBy = $3; sub(/.*groupBy=/, "", groupBy) }
/ (firing|repeating|resolving) took / { took[groupBy] = took[groupBy] " " $4 " |" }

END {
	print "\n### One body of 2,000 alerts, on a fake clock\n\n| `groupBy` | Firing | Repeating | Resolving |\n|---|--:|--:|--:|"
	for (groupBy in took) print "| " (groupBy == "" ? "Nothing" : groupBy) " |" took[groupBy]
	print ""
}
