package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"rouse/infra/sqlite"
	"rouse/shared/alert"
	"rouse/shared/archive"
	"rouse/shared/catalog"
	"rouse/shared/dispatch"
	"rouse/shared/engine"
	"rouse/shared/engine/auth"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/protocol"
	"rouse/shared/store"
)

const (
	formats = "testdata/formats"
	// unsentSummary is that of an alert whose page waits in the fixtures of format 2 and later.
	unsentSummary = "Mail server is down"
)

var writeFixture = flag.Bool("write-fixture", false, "add this format's folder to "+formats)

// facts are what a test needs to know of a fixture.
type facts struct {
	Token string `json:"token"`
	// Alert has paged the first of the three stages, at At.
	Alert string    `json:"alert"`
	At    time.Time `json:"at"`
	// From format 4 on, Stepping has texted cat and is yet to call her, and Snoozed has a note.
	Stepping string `json:"stepping,omitempty"`
	Snoozed  string `json:"snoozed,omitempty"`
	// From format 5 on, AdoptedKey is a token of the source Mapped.
	AdoptedKey string `json:"adoptedKey,omitempty"`
}

// TestFixtureStoryStoresEveryKind is the generator of testdata/formats.
func TestFixtureStoryStoresEveryKind(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &network{t: t}
		s := w.open("dev")
		outside := newStandIns(s.harness)
		s.Reconfigure(func(c *engine.Config) {
			outside.configure(c)
			c.Remotes = s.config().Remotes
			c.Performer, c.CallLimit = &fakePerformer{}, func(context.Context) int { return 2 }
		})
		s.Define(shop, threeStages, "testdata/everything.yaml")
		s.connect(w.open("prod"))
		known := facts{Token: s.token, Alert: s.Page("Disk full on db1"), At: time.Now().UTC()}
		known.Stepping, known.Snoozed = outside.reachPeople()
		s.useEverything()
		known.AdoptedKey = s.moveFromAnotherPager()
		for _, kind := range catalog.Kinds() {
			expect(s, "whether there is a "+string(kind), len(sure(s.Definitions(s.ctx, string(kind), firstPage))(s).Items) > 0, true)
		}
		s.stopDuringGroupUpdate()

		found := s.decodeStrictly(sqlite.Snapshot(s.path))
		found["server/* enrolment"] = true // Only formats 1 and 2 store it.
		found["engine encryption"] = true  // Package secrets has a fixture of it, with its key.
		if missing := slices.DeleteFunc(slices.Sorted(maps.Keys(RecordKinds)), func(kind string) bool { return found[kind] }); len(missing) > 0 {
			t.Fatalf("the story stores no %q", missing)
		}
		if *writeFixture {
			s.writeFixture(filepath.Join(formats, strconv.Itoa(store.Format)), known)
		}
	})
}

func (s *site) useEverything() {
	s.promote(promoteShop)
	db1 := s.Host("db1")
	_, script := db1.Begin()
	sure(db1.ReportOutput(s.ctx, script, protocol.OutputRequest{Session: db1.session, Output: "stopping\n"}))(s)
	sure(s.Raise(s.ctx, protocol.RaiseRequest{Source: "Reacting", Summary: "A pod is crashing", Key: "pod"}))(s)
	s.Page("The switch is down")
	s.Page("The uplink is down")
	s.Pass(time.Second)
	s.Page("The rack is unreachable")
	s.Define("{kind: ProcessServer, name: old1, checks: {name: postgres, command: x}}")
	sure(s.ReportCheck(s.ctx, protocol.CheckResult{Server: "old1", Check: "postgres", Status: protocol.Fail}))(s)
	s.Remove("server", "old1")
	sure(s.Client.Run(s.ctx, protocol.RunRequest{Definition: "Chore", Key: "tape"}))(s)
	s.Define(oneCall)
	s.Launch("Job")
	ann := s.Worker("ann")
	ann.Complete(ann.Take("").ID, "changed")
	sure(s.AddOverride(s.ctx, "Primary", protocol.OverrideRequest{User: "bob", From: "2000-01-03 09:00", To: "+8h"}))(s)
	sure(s.AddSilence(s.ctx, protocol.SilenceRequest{Match: map[string]string{"server": "web*"}, For: 3600}))(s)
	sure(s.Calendar(s.ctx, "ann", protocol.CalendarRequest{}))(s)
	sure(s.engine.Auth.SignInWithToken(s.ctx, s.token))(s)
	_, _, err := s.engine.Auth.SubmitOnce(s.ctx, "a form", func() (auth.Answer, error) { return auth.Answer{Status: http.StatusSeeOther}, nil })
	expect(s, "the form's error", err, nil)
	sure(s.TakeTask(s.ctx, s.Launch("Tidy")+"-1"))(s)
	expect(s, "the sign-in's error", s.engine.Auth.MailSignInLink(s.ctx, "ann@example.com", "/"), nil)
	s.Send(http.MethodPost, "/v2/enqueue", "", "{}")
	sure(s.Raise(s.ctx, protocol.RaiseRequest{Source: "Missing", Summary: "It has no route"}))(s)
	sure(s.Raise(s.ctx, protocol.RaiseRequest{Source: "Storms", Summary: "db1 is slow", Labels: map[string]string{"team": "db"}}))(s)
	sure(s.AddSilence(s.ctx, protocol.SilenceRequest{Match: map[string]string{"team": "db"}, For: 3600}))(s)
	s.raiseDrill()
	for i := range 12 {
		s.Page(fmt.Sprint("Fan ", i, " has stopped"))
	}
	s.Pass(30 * time.Second)
	expect(s, "the engine's health", s.engine.Health.Check(s.ctx), nil)
	sure(s.engine.Scheduler.Sweep(s.ctx))(s)
}

// moveFromAnotherPager adopts a key, with which an alert is raised, resolved and raised again.
func (s *site) moveFromAnotherPager() (key string) {
	key = "a-key-that-a-sender-had-before"
	sure(s.AdoptKey(s.ctx, "Mapped", key))(s)
	for _, status := range []string{"firing", "ok", "firing"} {
		s.sendMapped(key, status)
	}
	return key
}

func (n *harness) sendMapped(key, status string) {
	code, _ := n.Send(http.MethodPost, "/v1/webhooks/json", key, `{"title": "The export failed", "id": "export", "service": "shop", "status": "`+status+`"}`)
	expect(n, "whether the mapped event was taken", code < http.StatusMultipleChoices, true)
}

type noAlarm struct{}

func (noAlarm) Set(context.Context, records.Wakeup) error { return nil }

// stopDuringGroupUpdate leaves behind the records that exist only until the timer
// handles them.
func (s *site) stopDuringGroupUpdate() {
	raise := func(summary string) protocol.Alert {
		return sure(s.Raise(s.ctx, protocol.RaiseRequest{Source: "Storms", Summary: summary, Labels: map[string]string{"team": "web"}}))(s)
	}
	cause := s.Page("The uplink is down")
	raise("web1 is down")
	member := raise("web2 is down")
	s.Stop()
	records := sure(sqlite.Open(s.path))(s)
	defer records.Close()
	config := s.config()
	config.Store, config.Alarm, config.LongRunning = records, noAlarm{}, true
	s.engine = engine.New(config)
	s.engine.Scheduler.Tick()
	s.handler = newAPI(s.engine, config.Log)
	sure(s.Resolve(s.ctx, cause))(s)
	sure(s.Resolve(s.ctx, member.ID))(s)
	sure(s.Acknowledge(s.ctx, member.Group))(s)

	// Without a lasting process, a service has a timer and a state.
	config.LongRunning, config.Mailer = false, &fakeMailer{fault: down}
	s.engine = engine.New(config)
	s.handler = newAPI(s.engine, config.Log)
	sure(s.AddOverride(s.ctx, "Primary", protocol.OverrideRequest{User: "cat", To: "+1h"}))(s)
	s.Page(unsentSummary)
	sure(s.engine.Delivery.Rescue(s.ctx, dispatch.Mail, true))(s)
}

func (n *harness) writeFixture(dir string, known facts) {
	expect(n, "the error of making the folder", os.Mkdir(dir, 0o755), nil)
	saved := sure(os.Create(filepath.Join(dir, "rouse.backup")))(n)
	defer saved.Close()
	sure(archive.Write(n.ctx, saved, sqlite.Snapshot(n.path)))(n)
	n.write(filepath.Join(dir, "rouse.db"), sure(os.ReadFile(n.path))(n))
	n.write(filepath.Join(dir, "facts.json"), append(sure(json.MarshalIndent(known, "", "  "))(n), '\n'))
}

func (n *harness) write(path string, content []byte) {
	expect(n, "the error of writing "+path, os.WriteFile(path, content, 0o644), nil)
}

// decodeStrictly returns the kinds of record that it met.
func (n *harness) decodeStrictly(records store.Scan) map[string]bool {
	found := map[string]bool{}
	expect(n, "the scan's error", records(n.ctx, func(item store.Item) error {
		kind := RecordKind(item.Key)
		if kind == "" {
			n.Errorf("%s is of no known kind", item.Key)
		} else if err := RecordKinds[kind](item.Value); err != nil {
			n.Errorf("%s: %v", item.Key, err)
		}
		found[kind] = true
		return nil
	}), nil)
	return found
}

func TestEveryStoredFormatStillWorks(t *testing.T) {
	for format := 1; format <= store.Format; format++ {
		dir := filepath.Join(formats, strconv.Itoa(format))
		var known facts
		expect(t, "the error in the facts", json.Unmarshal(sure(os.ReadFile(filepath.Join(dir, "facts.json")))(t), &known), nil)
		t.Run(dir+"/rouse.db", func(t *testing.T) {
			withEngine(t, func(n *harness) {
				n.Stop()
				time.Sleep(time.Until(known.At.Add(time.Minute)))
				n.write(n.path, sure(os.ReadFile(filepath.Join(dir, "rouse.db")))(n))
				n.decodeStrictly(sqlite.Snapshot(n.path))
				n.Start()
				n.goOnFrom(known, format)
			})
		})
		t.Run(dir+"/rouse.backup", func(t *testing.T) {
			withEngine(t, func(n *harness) {
				n.Pass(time.Until(known.At.Add(time.Minute)))
				file := sure(os.Open(filepath.Join(dir, "rouse.backup")))(n)
				defer file.Close()
				saved := sure(archive.Open(n.ctx, file))(n)
				n.decodeStrictly(saved.Scan)
				n.MoveTo(nil, saved)
				n.goOnFrom(known, format)
			})
		})
	}
}

func (n *harness) goOnFrom(known facts, format int) {
	outside := newStandIns(n)
	n.Client = n.With(known.Token)
	sure(n.Definition(n.ctx, "Schedule", "Primary"))(n)
	expect(n, "the alert that a repeat meets", n.Page("Disk full on db1"), known.Alert)
	expect(n, "the alert with the short id", n.ExpectState(alert.ShortID(known.Alert), "OPEN").ID, known.Alert)
	if format >= 4 {
		n.Reconfigure(outside.configure)
		n.ExpectState(known.Snoozed, "ACKNOWLEDGED")
	}
	n.Pass(15 * time.Minute)
	n.ExpectIn(n.Timeline(known.Alert), duty, backupOperator)
	if format >= 4 {
		outside.goOnReachingPeople(known)
	}
	unsent := slices.ContainsFunc(n.mailer.take(), func(mail notify.Mail) bool { return mail.To == duty && strings.Contains(mail.Text, unsentSummary) })
	expect(n, "whether the page that waited was sent", unsent, format >= 2)
	if format >= 5 {
		n.sendMapped(known.AdoptedKey, "ok")
	}
	n.Ack(known.Alert)
	n.Define("{kind: User, name: newcomer}")
	n.Pass(time.Hour)
	expect(n, "the alert with the short id, after the migration", n.ExpectState(alert.ShortID(known.Alert), "ACKNOWLEDGED").ID, known.Alert)
	expect(n, "the engine's health", n.engine.Health.Check(n.ctx), nil)
}

func TestRetryThatFormat1LeftIsSent(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(down)
		n.PageTo(duty, "critical")
		n.Pass(time.Second)
		n.Stop()
		// Format 1 had no outbox, and kept an alert in the queue of sends until its next attempt.
		var writes []store.Write
		expect(n, "the scan's error", sqlite.Snapshot(n.path)(n.ctx, func(item store.Item) error {
			if kind := records.KindOf(item.Key); kind == outbox.Kind || kind == outbox.ServiceKind {
				writes = append(writes, store.Write{Op: store.Delete, Item: store.Item{Key: item.Key}, Expected: store.Any})
			} else if item.Key.Sort == lifecycle.AlertSort {
				a := sure(records.Decode[alert.Alert](item))(n)
				a.Recipients[0].Delivery.DueAt = time.Now().Add(30 * time.Second).UTC()
				item.SendAt = outbox.Forget(a.Places())
				item.Value, item.Version = records.Encode(a), store.NewVersion()
				writes = append(writes, store.Write{Op: store.Put, Item: item, Expected: store.Any})
			}
			return nil
		}), nil)
		stored := sure(sqlite.Open(n.path))(n)
		expect(n, "the commit's error", errors.Join(stored.Commit(n.ctx, writes), stored.Close()), nil)
		n.mailer.setFault(nil)
		n.Start()
		n.Pass(3 * time.Minute)
		n.ExpectMail(duty)
		expect(n, "the health", n.engine.Health.Check(n.ctx), nil)
	}, eachToTheirOwn)
}
