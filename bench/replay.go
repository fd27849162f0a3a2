//go:build linux

package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"rouse/shared/replay"
)

//go:embed replay.yaml
var replayDefinitions string

// replayMonth times `rouse replay` of a month's alerts, with a shorter delay in each first stage.
func (own *rouse) replayMonth(ctx context.Context, opt options) ([]metric, error) {
	folder, err := os.MkdirTemp("", "rouse-replay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	token, err := storeMonth(ctx, filepath.Join(folder, "rouse.db"), strings.ReplaceAll(replayDefinitions, "DELAY", "15m"), opt.ReplayN)
	if err != nil {
		return nil, err
	}
	s := site{dataDir: folder, httpAddr: fmt.Sprintf("127.0.0.1:%d", opt.BasePort), smtpAddr: fmt.Sprintf("127.0.0.1:%d", opt.BasePort+1)}
	serve, err := own.command(s)
	if err != nil {
		return nil, err
	}
	server, err := startChild(serve, io.Discard)
	if err != nil {
		return nil, err
	}
	defer server.kill()
	if err := awaitListener(ctx, server, s.httpAddr); err != nil {
		return nil, err
	}

	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, own.binary, "replay", "-f", "-", "--since", "30d", "-o", "json")
	cmd.Env = append(rouseEnviron(), "ROUSE_URL="+s.url(""), "ROUSE_TOKEN="+token)
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.ReplaceAll(replayDefinitions, "DELAY", "5m")), &complaints
	began := time.Now()
	out, err := cmd.Output()
	took := time.Since(began)
	var result replay.Result
	if err := errors.Join(err, json.Unmarshal(out, &result)); err != nil {
		return nil, fmt.Errorf("rouse replay: %w: %s", err, &complaints)
	}
	var pages, wrong int
	for _, person := range result.People {
		pages += person.Before
		if person.Recorded != nil {
			wrong += max(person.Before-*person.Recorded, *person.Recorded-person.Before)
		}
	}
	used, err := server.usage()
	state := cmd.ProcessState
	return []metric{
		{"replay_s", took.Seconds()}, {"cpu_s", (state.UserTime() + state.SystemTime()).Seconds()}, {"server_cpu_s", used.cpuSeconds},
		{"alerts", float64(result.Alerts)}, {"pages", float64(pages)}, {"pages_unlike_the_record", float64(wrong)},
	}, err
}

func awaitListener(ctx context.Context, server *child, address string) error {
	for ctx.Err() == nil && !server.exited() {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
		sleep(ctx, 20*time.Millisecond)
	}
	return errors.Join(errors.New("rouse serve did not start"), ctx.Err())
}
