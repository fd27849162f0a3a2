package faultsim

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing/synctest"
	"time"
)

// An interleaver lets one goroutine run at a time, in an order that its seed decides,
// and advances its clock from each to the next. The goroutine whose turn it is may
// therefore use the simulation and its random numbers without a lock.
type interleaver struct {
	random *rand.Rand
	now    time.Time
	// turn counts the turns that were given, and tasks the tasks that were begun.
	turn, tasks int
	pending     []*pause
	// backingOff says that a goroutine may be waiting on the engine's own timer.
	backingOff bool

	mu      sync.Mutex
	arrived []*pause
	// marks tell apart the goroutines of one task that arrive with the same call, by
	// what each read out of turn on its way. reads counts those reads by key.
	marks map[int]string
	reads map[string]int
}

func newInterleaver(seed uint64, now time.Time) *interleaver {
	return &interleaver{random: rand.New(rand.NewPCG(seed, 0)), now: now, marks: map[int]string{}, reads: map[string]int{}}
}

// A task is one actor, or one call of the engine with all its goroutines.
type task struct {
	number, began int
	// sends says that it may deliver, and so read a record under a lock.
	sends bool
	// failure names the failure that it reports, and committed says that it wrote.
	failure   string
	committed bool
}

type taskKey struct{}

func taskOf(ctx context.Context) *task { return ctx.Value(taskKey{}).(*task) }

type pause struct {
	task  int
	label string
	// until is zero for a call, whose latency is random.
	until time.Time
	// goroutine is filled in if the pause is asked, and asked is closed when it is over.
	goroutine int
	asked     chan struct{}
}

func (s *interleaver) newTask(ctx context.Context) context.Context {
	s.tasks++
	return context.WithValue(ctx, taskKey{}, &task{number: s.tasks, began: s.turn})
}

func (s *interleaver) pause(ctx context.Context, label string, until time.Time) {
	p := &pause{task: taskOf(ctx).number, label: label, until: until, asked: make(chan struct{})}
	s.mu.Lock()
	if len(s.marks) > 0 {
		p.label += s.marks[goroutine()]
	}
	s.arrived = append(s.arrived, p)
	s.mu.Unlock()
	for range p.asked {
		p.goroutine = goroutine()
	}
}

func (s *interleaver) mark(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads[key]++
	s.marks[goroutine()] = fmt.Sprint(" after ", key, s.reads[key])
}

// goroutine returns the caller's number, from the head of its stack trace. On one
// processor, those numbers are in the order in which the goroutines were started.
func goroutine() (number int) {
	var head [32]byte
	_, _ = fmt.Sscanf(string(head[:runtime.Stack(head[:], false)]), "goroutine %d", &number)
	return number
}

// networkDelay pauses for one leg of a call to the store or the mail service.
func (s *interleaver) networkDelay(ctx context.Context, label string) {
	s.pause(ctx, label, time.Time{})
}

// sleep reports whether the run is still going.
func (s *interleaver) sleep(ctx context.Context, d time.Duration) bool {
	s.pause(ctx, "", s.now.Add(max(d, 0)))
	return ctx.Err() == nil
}

// after begins a task later.
func (s *interleaver) after(ctx context.Context, d time.Duration, do func(context.Context)) {
	waiting := s.newTask(ctx)
	go func() {
		running := s.sleep(waiting, d)
		if running {
			do(s.newTask(ctx))
		}
	}()
}

// advance lets the next goroutine go on, and reports whether there was one.
func (s *interleaver) advance(latency func() time.Duration) bool {
	// The engine's ids and its pauses after a conflict go by the bubble's clock, not
	// by ours. Moving that on puts the ids in order, and ends the pauses.
	synctest.Wait()
	time.Sleep(time.Millisecond)
	if s.backingOff {
		s.backingOff = false
		time.Sleep(60 * time.Millisecond)
	}
	synctest.Wait()
	s.sortArrivals()
	for _, p := range s.arrived {
		if p.until.IsZero() {
			p.until = s.now.Add(latency())
		}
		place, _ := slices.BinarySearchFunc(s.pending, p, func(a, b *pause) int { return cmp.Or(b.until.Compare(a.until), 1) })
		s.pending = slices.Insert(s.pending, place, p)
	}
	s.arrived = s.arrived[:0]
	if len(s.pending) == 0 {
		return false
	}
	next := s.pending[len(s.pending)-1]
	s.pending, s.now = s.pending[:len(s.pending)-1], next.until
	s.turn++
	close(next.asked)
	return true
}

// sortArrivals gives them an order that does not depend on which came first.
func (s *interleaver) sortArrivals() {
	clear(s.marks)
	clear(s.reads)
	for i, p := range s.arrived {
		for _, other := range s.arrived[:i] {
			if p.task == other.task && p.label == other.label {
				p.asked <- struct{}{}
				other.asked <- struct{}{}
			}
		}
	}
	synctest.Wait()
	slices.SortFunc(s.arrived, func(a, b *pause) int {
		return cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.label, b.label), cmp.Compare(a.goroutine, b.goroutine))
	})
}

func (s *interleaver) chance(p float64) bool { return s.random.Float64() < p }

func (s *interleaver) upTo(d time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(d.Milliseconds())+1) * time.Millisecond
}

func pick[T any](s *interleaver, among ...T) T { return among[s.random.IntN(len(among))] }
