package engine_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"rouse/shared/protocol"
)

// The model's process has two tasks, of which the second follows whatever
// becomes of the first.
var twoTasks = job("{name: One, task: a, queue: People, onComplete: Two, onAbort: Two}", "{name: Two, task: b, queue: People, timeout: 4m1s}")

// pause is the only step by which time moves. It is longer than a lease, and just
// shorter than the timeout of Two, so that the two never end at about one time.
const pause = 4 * time.Minute

type modelSession struct {
	*host
	state                   string
	explicit                bool
	prohibited, terminating bool
}

type modelProcess struct {
	id, state string
	step      int
	holder    *modelSession
	retained  bool
	startedAt time.Time
}

func (p *modelProcess) activity() string { return fmt.Sprint(p.id, "-", p.step) }

func (p *modelProcess) end(state string) {
	p.holder = nil
	if p.step == 1 {
		p.step++
	} else {
		p.state = state
	}
}

// A model does random things to the engine, and knows what should come of them.
type model struct {
	n         *harness
	random    *rand.Rand
	standby   bool
	sessions  []*modelSession
	processes []*modelProcess
}

func TestNoActivityHasTwoHoldersAndNoProcessIsStranded(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inBothRuntimes(t, func(n *harness) {
				m := &model{n: n, random: rand.New(rand.NewPCG(seed, 0))}
				m.open()
				m.launch()
				moves := []func(){
					m.open, m.open, m.launch, m.launch, m.start, m.start, m.start, m.start, m.start, m.finish, m.finish, m.finish,
					m.reopen, m.reopen, m.reopen, m.suspend, m.terminate, m.switchEngine, m.passTime,
				}
				for range 120 {
					moves[m.random.IntN(len(moves))]()
					m.compare()
				}
				m.finishAll()
			}, workshop, twoTasks)
		})
	}
}

func (m *model) coinFlip() bool { return m.random.IntN(2) == 0 }

func (m *model) seldom() bool { return m.random.IntN(4) == 0 }

// recent favours the newest items, of which more are still alive.
func recent[T any](m *model, items []T) T {
	return items[len(items)-1-m.random.IntN(min(len(items), 3))]
}

// granted expects a call to be granted or refused with 409, as the model says.
func (m *model) granted(call string, err error, want bool) bool {
	m.n.Helper()
	m.n.Log(call, want)
	if want {
		expect(m.n, "the refusal of "+call, err, nil)
	} else {
		m.n.ExpectRefusal(err, http.StatusConflict)
	}
	return want
}

func (m *model) open() {
	s := &modelSession{state: protocol.Active, prohibited: m.seldom(), terminating: m.coinFlip()}
	terms := protocol.OpenRequest{Name: "worker"}
	if s.prohibited {
		terms.ReconnectAction = "prohibited"
	}
	if s.terminating {
		terms.DisconnectAction = "terminate"
	}
	ann := m.n.As(protocol.Subject{User: "ann"})
	if opened, err := ann.OpenSession(m.n.ctx, terms); m.granted("open", err, !m.standby) {
		s.host = &host{Client: ann, n: m.n, session: opened.ID}
		m.sessions = append(m.sessions, s)
	}
}

func (m *model) launch() {
	m.processes = append(m.processes, &modelProcess{id: m.n.Launch("Job"), state: protocol.Active, step: 1})
}

func (m *model) start() {
	s, p, retained := recent(m, m.sessions), recent(m, m.processes), m.coinFlip()
	if i := slices.IndexFunc(m.sessions, func(s *modelSession) bool { return s.state == protocol.Active }); i >= 0 && m.coinFlip() {
		s = m.sessions[i]
	}
	request := protocol.StartRequest{Session: s.session, SuspendAction: "remove"}
	if retained {
		request.SuspendAction = "retain"
	}
	_, err := s.StartActivity(m.n.ctx, p.activity(), request)
	if m.granted("start", err, s.state == protocol.Active && p.state == protocol.Active && p.holder == nil) {
		p.holder, p.retained, p.startedAt = s, retained, time.Now()
	}
}

func (m *model) finish() {
	s, p := recent(m, m.sessions), recent(m, m.processes)
	held := slices.DeleteFunc(slices.Clone(m.processes), func(p *modelProcess) bool { return p.holder == nil })
	if len(held) > 0 && m.coinFlip() {
		p = recent(m, held)
		s = p.holder
	}
	if p.state != protocol.Active {
		return
	}
	report, state := s.CompleteActivity, protocol.Completed
	if m.coinFlip() {
		report, state = s.AbortActivity, protocol.Aborted
	}
	if m.granted("finish", failure(report(m.n.ctx, p.activity(), protocol.FinishRequest{Session: s.session})), p.holder == s) {
		p.end(state)
	}
}

func (m *model) reopen() {
	s, automatic := recent(m, m.sessions), m.coinFlip()
	may := s.state == protocol.Active || s.state == protocol.Suspended && !s.prohibited && (!automatic || !s.explicit)
	if m.granted("reopen", s.Reopen(automatic), may && !m.standby) {
		s.state, s.explicit = protocol.Active, false
	}
}

func (m *model) suspend() {
	if s := recent(m, m.sessions); s.state != protocol.Terminated {
		m.granted("suspend", failure(m.n.SuspendSessions(m.n.ctx, sessionsOf(s.host))), true)
		m.become(s, protocol.Suspended, true)
	}
}

func (m *model) terminate() {
	s := recent(m, m.sessions)
	m.granted("terminate", failure(m.n.TerminateSessions(m.n.ctx, sessionsOf(s.host))), true)
	m.become(s, protocol.Terminated, true)
}

// switchEngine leaves the engine ONLINE more often than not.
func (m *model) switchEngine() {
	m.granted("standby", failure(m.n.Standby(m.n.ctx, "")), true)
	for _, s := range m.sessions {
		m.become(s, protocol.Suspended, true)
	}
	m.standby = !m.standby && m.seldom()
	if !m.standby {
		m.granted("online", failure(m.n.Online(m.n.ctx, "")), true)
	}
}

// passTime drops some of the sessions for long enough that their leases run out.
func (m *model) passTime() {
	for _, p := range m.processes {
		if p.holder != nil && p.step == 2 && time.Since(p.startedAt) >= pause {
			p.end(protocol.Aborted)
		}
	}
	var staying []*modelSession
	for _, s := range m.sessions {
		switch {
		case m.coinFlip():
			staying = append(staying, s)
		case s.terminating:
			m.become(s, protocol.Terminated, false)
		default:
			m.become(s, protocol.Suspended, false)
		}
	}
	m.n.Log("pass time")
	for range pause / time.Minute {
		m.n.Pass(time.Minute)
		for _, s := range staying {
			s.News()
		}
	}
}

func (m *model) become(s *modelSession, state string, explicit bool) {
	if s.state == protocol.Terminated {
		return
	}
	s.state, s.explicit = state, s.explicit || explicit
	for _, p := range m.processes {
		switch {
		case p.holder != s:
		case state == protocol.Terminated:
			p.end(protocol.Aborted)
		case !p.retained:
			p.holder = nil
		}
	}
}

// compare expects every session to see exactly the work that the model gives it.
func (m *model) compare() {
	for _, s := range m.sessions {
		var got, want []string
		news := s.News()
		expect(m.n, "the state of a session", news.State, s.state)
		for _, activity := range news.Activities {
			got = append(got, activity.ID+" "+activity.State)
		}
		for _, p := range m.processes {
			if p.holder == s {
				want = append(want, p.activity()+" ACTIVE")
			} else if p.state == protocol.Active && p.holder == nil && s.state == protocol.Active {
				want = append(want, p.activity()+" READY")
			}
		}
		expect(m.n, "the work of a session", fmt.Sprint(got), fmt.Sprint(slices.Sorted(slices.Values(want))))
	}
}

// finishAll expects that one new session can bring every process to its end.
func (m *model) finishAll() {
	n := m.n
	sure(n.Online(n.ctx, ""))(n)
	for _, p := range m.processes {
		if p.holder != nil {
			p.holder.Complete(p.activity(), "")
			p.end(protocol.Completed)
		}
	}
	bob := n.Worker("bob")
	for _, p := range m.processes {
		for ; p.state == protocol.Active; p.end(protocol.Completed) {
			sure(bob.Try(p.activity()))(n)
			bob.Complete(p.activity(), "")
		}
		expect(n, "the state of a process", sure(n.Process(n.ctx, p.id))(n).State, p.state)
	}
	n.Pass(10 * time.Minute)
	n.ExpectNothingDue()
}
