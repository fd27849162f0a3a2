package engine_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rouse/infra/remote"
	"rouse/infra/sqlite"
	"rouse/infra/timer"
	"rouse/shared/engine"
	"rouse/shared/protocol"
)

const (
	shop = `
{kind: AlertEscalation, name: ShopOne, application: Shop, address: shop@example.com, delay: 5m, next: Common}
---
{kind: AlertEscalation, name: Common, address: all@example.com}
---
{kind: AlertSource, name: ShopAlerts, application: Shop, escalation: ShopOne}
---
{kind: AlertEscalation, name: Unrelated, application: Other, address: other@example.com}`
	importing = "Promotion.Receive, AlertEscalation.View, AlertEscalation.Create, AlertEscalation.Edit, AlertSource.View, AlertSource.Create, AlertSource.Edit"
)

var promoteShop = protocol.PromoteRequest{Remote: "prod", Application: "Shop"}

// A network joins the instances of one story by their names.
type network struct {
	t      *testing.T
	sweeps bool
	sites  sync.Map
}

// A site is a harness that can push to the others.
type site struct {
	*harness
	name    string
	network *network
	// pushToken is the one that its sender holds.
	pushToken string

	mu    sync.Mutex
	fault func(*http.Request) (*http.Response, error)
}

// withTwoSites runs a story in both runtimes, with Shop at dev, which can push to prod.
func withTwoSites(t *testing.T, story func(dev, prod *site)) {
	t.Parallel()
	for name, sweeps := range map[string]bool{"standalone": false, "serverless": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				w := &network{t: t, sweeps: sweeps}
				dev, prod := w.open("dev"), w.open("prod")
				dev.Define(shop)
				dev.connect(prod)
				story(dev, prod)
			})
		})
	}
}

func (w *network) open(name string) *site {
	n := &harness{T: w.t, ctx: w.t.Context(), path: filepath.Join(w.t.TempDir(), "rouse.db"), mailer: &fakeMailer{}}
	if w.sweeps {
		n.serverless = &fakeServerless{}
	}
	s := &site{harness: n, name: name, network: w}
	s.Start()
	w.t.Cleanup(func() { n.stop() })
	n.token = sure(n.engine.Auth.CreateAdministratorToken(n.ctx))(n)
	n.Client = n.With(n.token)
	w.sites.Store(name+".example.com", s)
	return s
}

func (s *site) url() string { return "https://" + s.name + ".example.com" }

func (s *site) config() engine.Config {
	return engine.Config{
		Store: s.store, Mailer: s.mailer, Poster: s.mailer, PublicURL: s.url(), Fallback: fallback, SyncEvery: 30 * time.Second,
		Log: slog.New(slog.NewTextHandler(s.Output(), nil)), Remotes: remote.New(&http.Client{Transport: s.network}),
	}
}

func (s *site) Start() {
	records := sure(sqlite.Open(s.path))(s)
	s.store = &flakyStore{Store: records}
	config := s.config()
	ctx, cancel := context.WithCancel(s.ctx)
	var running sync.WaitGroup
	if s.serverless != nil {
		config.Alarm = s.serverless
		s.engine = engine.New(config)
		running.Go(s.serverless.attach(ctx, s.engine))
	} else {
		alarm := timer.New(s.store, config.Log)
		config.Alarm, config.Pulse, config.LongRunning = alarm, timer.Pulse, true
		s.engine = engine.New(config)
		running.Go(func() { alarm.Run(ctx, s.engine, time.Second) })
	}
	s.handler = newAPI(s.engine, config.Log)
	s.stop = func() {
		cancel()
		running.Wait()
		if err := records.Close(); err != nil {
			s.Error(err)
		}
	}
	synctest.Wait()
}

func (w *network) RoundTrip(r *http.Request) (*http.Response, error) {
	found, ok := w.sites.Load(r.URL.Host)
	if !ok {
		return unreachable(r)
	}
	s := found.(*site)
	s.mu.Lock()
	fault := s.fault
	s.mu.Unlock()
	if fault != nil {
		return fault(r)
	}
	return s.RoundTrip(r)
}

// setFault puts a fault between the site and its senders, or with nil takes it away.
func (s *site) setFault(fault func(*http.Request) (*http.Response, error)) {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// fromPushOn lets previews pass the fault.
func (s *site) fromPushOn(fault func(*http.Request) (*http.Response, error)) {
	s.setFault(func(r *http.Request) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/preview") {
			return s.RoundTrip(r)
		}
		return fault(r)
	})
}

func unreachable(*http.Request) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("connection refused")}
}

func silent(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func (s *site) losingAnswers(r *http.Request) (*http.Response, error) {
	response, err := s.RoundTrip(r)
	return nil, errors.Join(err, response.Body.Close(), errors.New("connection reset"))
}

// connect lets the site push to another, as the user promoter.
func (s *site) connect(to *site) {
	to.Define(userWith("promoter", "", importing), "{kind: RemoteSystem, name: "+s.name+", user: promoter}")
	to.pushToken = sure(to.CreateToken(to.ctx, protocol.Subject{User: "promoter"}))(s).Secret
	sure(s.SetSecret(s.ctx, to.name, to.pushToken+"\n"))(s)
	s.Define(s.remote(to, ""))
}

func (s *site) remote(to *site, more string) string {
	return "{kind: RemoteSystem, name: " + to.name + ", secret: " + to.name + ", url: '" + to.url() + "', " + more + "}"
}

// decidedByHand defines a reaction, named for its type, that a person decides.
func decidedByHand(reactionType string) string {
	return `
{kind: AlertEscalation, name: Approvers, address: boss@example.com}
---
{kind: AlertSource, name: Approvals, escalation: Approvers}
---
kind: ProcessDefinition
name: ` + reactionType + `
reactionType: ` + reactionType + `
activities:
  - name: Ask
    operatorMessage: {source: Approvals, summary: "${Message}", replies: [Approve, Deny]}
    onComplete: '=Logic.if(reply === "Approve", "", "abort")'`
}

func (s *site) askBeforePush(to *site) {
	s.Define(decidedByHand("Pusher"), s.remote(to, "pusher: Pusher"))
}

func (s *site) askBeforeImport() {
	s.Define(decidedByHand("PushAcceptor"), "{kind: RemoteSystem, name: dev, user: promoter, pushAcceptor: PushAcceptor}")
}

// reaction returns the run that a promotion waits for here.
func (s *site) reaction(id string) protocol.Process {
	s.Helper()
	return sure(s.Process(s.ctx, s.ExpectPromotion(id, "CHECKING").Process))(s)
}

func (s *site) decide(id, reply string) {
	s.Helper()
	sure(s.Reply(s.ctx, s.reaction(id).Activities[0].Alert, reply))(s)
}

func (s *site) promote(request protocol.PromoteRequest) string {
	s.Helper()
	return sure(s.Promote(s.ctx, request))(s).ID
}

// ExpectPromotion reads the list, since reading one promotion would move it on.
func (s *site) ExpectPromotion(id, state string, reason ...string) protocol.Promotion {
	s.Helper()
	synctest.Wait()
	for _, p := range sure(s.Promotions(s.ctx, firstPage))(s).Items {
		if p.ID == id {
			expect(s, s.name+"'s promotion ("+p.Reason+")", p.State, state)
			s.ExpectIn(p.Reason, reason...)
			return p
		}
	}
	s.Fatalf("%s has no promotion %s", s.name, id)
	return protocol.Promotion{}
}

func (s *site) ExpectPromotions(count int) {
	s.Helper()
	expect(s, "the promotions at "+s.name, len(sure(s.Promotions(s.ctx, firstPage))(s).Items), count)
}

func (s *site) revision() int { return sure(s.History(s.ctx, firstPage))(s).Items[0].Revision }

func (s *site) stage(name string) string {
	s.Helper()
	return string(sure(s.Definition(s.ctx, "escalation", name))(s))
}

func (s *site) ExpectNoStage(name string) {
	s.Helper()
	s.ExpectRefusal(failure(s.Definition(s.ctx, "escalation", name)), http.StatusNotFound)
}
