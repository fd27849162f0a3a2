package binary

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

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func TestBackupOfABusyEngineGoesOnElsewhere(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.ThreeStages)
	id := f.Raise("disk full").ID
	f.AwaitMail("duty", "disk full")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var load errgroup.Group
	var accepted sync.Map
	load.Go(func() error {
		for i := 0; ctx.Err() == nil; i++ {
			raised, err := f.API.Raise(t.Context(), protocol.RaiseRequest{Source: f.Expand("Ops-{id}"), Summary: fmt.Sprint("noise ", i)})
			if err == nil {
				accepted.Store(i, raised.ID)
				_, err = f.API.Acknowledge(t.Context(), raised.ID)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	var last any
	testutil.Await(t, "the load", func() (ok bool) {
		last, ok = accepted.Load(20)
		return ok
	})
	file := filepath.Join(f.Dir, "rouse.backup")
	f.WantText("the answer", f.Run("backup", file, "--data", b.DataDir), "Saved", "secrets")
	stop()
	testutil.Must(t, load.Wait())
	info, err := os.Stat(file)
	testutil.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the backup's mode is %v", info.Mode())
	}

	f.MoveTo(deploy.RestoreBinary(t, file))
	f.AwaitMail("manager", "disk full")
	f.Run("alert", "ack", id)
	f.Alert(last.(string))
}

func TestBackupAndRestoreRefuseToDoHarm(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.OneStage)
	f.Run("backup", "{dir}/whole", "--data", b.DataDir)
	f.Run("restore", "{dir}/whole", "--data", "{dir}/used")
	whole, err := os.ReadFile(filepath.Join(f.Dir, "whole"))
	testutil.Must(t, err)
	testutil.Must(t, os.WriteFile(filepath.Join(f.Dir, "cut"), whole[:len(whole)-1], 0o600))

	for args, cause := range map[string]string{
		"backup {dir}/whole --data {dir}/used":         "whole exists",
		"backup {dir}/new --data {dir}/new":            "no such file",
		"restore {dir}/cut --data {dir}/new":           "cut short or damaged",
		"restore {dir}/used/rouse.db --data {dir}/new": "not a backup",
		"restore {dir}/whole --data {dir}/used":        "put to use",
		"restore {dir}/whole --data " + b.DataDir:      "in use by another rouse process",
	} {
		_, err := f.Try("", "", strings.Fields(args)...)
		f.WantRefusal(err, cause)
	}
	for _, args := range []string{"backup {dir}/new", "backup {dir}/new --data=", "restore {dir}/whole --data {dir}/new --table t", "backup - --data {dir}/used"} {
		_, err := f.Try("", "", strings.Fields(args)...)
		if program.ExitStatus(err) != 2 {
			t.Errorf("%s ended with %v", args, err)
		}
	}
	if left, err := os.ReadDir(f.Dir); len(left) != 3 {
		t.Errorf("the refusals left %v, %v", left, err)
	}
}
