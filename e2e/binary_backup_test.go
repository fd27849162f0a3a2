package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"rouse/shared/protocol"
)

// restoredBinary serves a backup from a new folder.
func restoredBinary(t *testing.T, file string) *binary {
	t.Helper()
	b, err := newBinary(t.TempDir())
	must(t, err)
	t.Cleanup(func() { b.server.Close() })
	_, err = runCLI("", "", "", "restore", file, "--data", b.dataDir)
	must(t, err)
	must(t, b.serve())
	t.Cleanup(func() { b.engine.finish(t) })
	return b
}

// moveTo goes on with the fixture at another deployment, with the first one's token.
func (s *fixture) moveTo(next deployment) {
	s.t.Helper()
	moved := newFixture(s.t, withToken{next, s.on.AdminToken()})
	s.on, s.api = moved.on, moved.api
}

type withToken struct {
	deployment
	token string
}

func (w withToken) AdminToken() string { return w.token }

func TestBackupOfABusyEngineGoesOnElsewhere(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(threeStages)
	id := s.raise("disk full").ID
	s.awaitMail("duty", "disk full")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var load errgroup.Group
	var accepted sync.Map
	load.Go(func() error {
		for i := 0; ctx.Err() == nil; i++ {
			raised, err := s.api.Raise(t.Context(), protocol.RaiseRequest{Source: s.expand("Ops-{id}"), Summary: fmt.Sprint("noise ", i)})
			if err == nil {
				accepted.Store(i, raised.ID)
				_, err = s.api.Acknowledge(t.Context(), raised.ID)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	var last any
	await(t, "the load", func() (ok bool) {
		last, ok = accepted.Load(20)
		return ok
	})
	file := filepath.Join(s.dir, "rouse.backup")
	s.wantText("the answer", s.run("backup", file, "--data", b.dataDir), "Saved", "secrets")
	stop()
	must(t, load.Wait())
	info, err := os.Stat(file)
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the backup's mode is %v", info.Mode())
	}

	s.moveTo(restoredBinary(t, file))
	s.awaitMail("manager", "disk full")
	s.run("alert", "ack", id)
	s.alert(last.(string))
}

func TestBackupAndRestoreRefuseToDoHarm(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(oneStage)
	s.run("backup", "{dir}/whole", "--data", b.dataDir)
	s.run("restore", "{dir}/whole", "--data", "{dir}/used")
	whole, err := os.ReadFile(filepath.Join(s.dir, "whole"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(s.dir, "cut"), whole[:len(whole)-1], 0o600))

	for args, cause := range map[string]string{
		"backup {dir}/whole --data {dir}/used":         "whole exists",
		"backup {dir}/new --data {dir}/new":            "no such file",
		"restore {dir}/cut --data {dir}/new":           "cut short or damaged",
		"restore {dir}/used/rouse.db --data {dir}/new": "not a backup",
		"restore {dir}/whole --data {dir}/used":        "put to use",
		"restore {dir}/whole --data " + b.dataDir:      "in use by another rouse process",
	} {
		_, err := s.try("", "", strings.Fields(args)...)
		s.wantRefusal(err, cause)
	}
	for _, args := range []string{"backup {dir}/new", "backup {dir}/new --data=", "restore {dir}/whole --data {dir}/new --table t", "backup - --data {dir}/used"} {
		_, err := s.try("", "", strings.Fields(args)...)
		if exitStatus(err) != 2 {
			t.Errorf("%s ended with %v", args, err)
		}
	}
	if left, err := os.ReadDir(s.dir); len(left) != 3 {
		t.Errorf("the refusals left %v, %v", left, err)
	}
}
