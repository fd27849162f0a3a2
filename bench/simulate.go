//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

const oneSecondLoop = `{kind: Settings, name: default, minResend: 1s}
---
{kind: AlertSource, name: Ops, escalation: Again}
---
{kind: AlertEscalation, name: Again, address: oncall@example.com, delay: 1s, next: Again}
`

// refuseYear measures how long `rouse simulate` works before it gives up.
func (own *rouse) refuseYear(ctx context.Context) ([]metric, error) {
	cmd := exec.CommandContext(ctx, own.binary, "simulate", "-f", "-", "--source", "Ops", "--for", "365d")
	cmd.Env, cmd.Stdin = rouseEnviron(), strings.NewReader(oneSecondLoop)
	out, err := cmd.CombinedOutput()
	if !bytes.Contains(out, []byte("simulate a shorter time")) {
		return nil, errors.Join(fmt.Errorf("rouse simulate did not refuse a year: %.2000s", out), err)
	}
	return []metric{{"cpu_s", (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}}, nil
}
