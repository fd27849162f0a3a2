//go:build linux

// Bench measures Rouse as a black box, beside Alertmanager where both can do the
// job. It starts each as a child process on a fresh data folder, raises alerts
// over HTTP and receives the mail on its own SMTP sink. All traffic stays on
// loopback. It needs Linux, because it reads memory and CPU use from /proc.
//
// It prints Markdown. `make bench` runs all of it, and mk/bench.mk has the parts.
// Only ratios within one run count. Keep TMPDIR on a real disk, or syncs are free.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	opt, err := parseOptions(os.Args[1:])
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	rep, err := measure(ctx, opt, os.Stderr)
	if opt.JSON {
		return errors.Join(err, rep.writeJSON(os.Stdout))
	}
	fmt.Print(rep.markdown())
	return err
}
