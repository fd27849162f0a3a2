//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	startLimit   = 30 * time.Second
	requestLimit = time.Minute
	portSpan     = 100
)

// A rig is one running, configured target and the sink it mails to. The sink
// starts open.
type rig struct {
	opt     options
	target  target
	site    site
	sink    *sink
	inbox   *inbox
	client  *http.Client
	child   *child
	startup time.Duration // from the latest exec until ready
}

func newRig(ctx context.Context, opt options, c comparison, t target) (*rig, error) {
	addrs, err := freeAddrs(opt.BasePort, 2)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "bench-")
	if err != nil {
		return nil, err
	}
	r := &rig{
		opt:    opt,
		target: t,
		site:   site{workDir: dir, dataDir: filepath.Join(dir, "data"), httpAddr: addrs[0], smtpAddr: addrs[1], audience: c.audience},
		inbox:  newInbox(),
		client: &http.Client{
			Timeout:       requestLimit,
			Transport:     &http.Transport{MaxConnsPerHost: opt.Conns, MaxIdleConnsPerHost: opt.Conns},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	r.sink = &sink{
		addr: r.site.smtpAddr, inbox: r.inbox, pipelining: opt.SMTPPipelining, roundTrip: opt.SMTPRoundTrip,
		limiter:    limiter{mode: c.limit, interval: time.Second / time.Duration(opt.RelayRate), burst: opt.RelayBurst},
		refuseData: opt.RefuseData,
	}
	if err := r.setUp(ctx); err != nil {
		defer r.close()
		return nil, r.withLog(err)
	}
	return r, nil
}

func (r *rig) setUp(ctx context.Context) error {
	if err := os.Mkdir(r.site.dataDir, 0o700); err != nil {
		return err
	}
	if err := r.sink.open(); err != nil {
		return err
	}
	if err := r.start(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	return r.target.configure(ctx, r.site)
}

// start runs the target and waits until it is ready.
func (r *rig) start(ctx context.Context) error {
	cmd, err := r.target.command(r.site)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(r.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	began := time.Now()
	if r.child, err = startChild(cmd, log); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.site.url(r.target.readyPath()), nil)
	if err != nil {
		return err
	}
	for {
		status, err := r.do(req)
		if err == nil && status == http.StatusOK {
			r.startup = time.Since(began)
			return nil
		}
		select {
		case <-r.child.done:
			return errors.New("the target exited before it was ready")
		case <-ctx.Done():
			return fmt.Errorf("the target is not ready: %w", ctx.Err())
		case <-time.After(time.Millisecond):
		}
	}
}

// kill ends the target with SIGKILL and leaves its data in place.
func (r *rig) kill() {
	if r.child != nil {
		r.child.kill()
	}
	r.client.CloseIdleConnections()
}

func (r *rig) close() {
	r.kill()
	r.sink.close()
	os.RemoveAll(r.site.workDir)
}

// raise sends one alert. It returns nil if the target answers 2xx.
func (r *rig) raise(ctx context.Context, id int, level severity) error {
	req, err := r.target.request(ctx, r.site, numberedAlert(id, level))
	if err != nil {
		return err
	}
	status, err := r.do(req)
	if err == nil && status/100 != 2 {
		err = fmt.Errorf("POST %s: status %d", req.URL.Path, status)
	}
	return err
}

// timeToMail raises one alert and waits for its mail, timing both from the
// start of its POST.
func (r *rig) timeToMail(ctx context.Context, id int) (accepted, mailed time.Duration, err error) {
	began := time.Now()
	if err := r.raise(ctx, id, critical); err != nil {
		return 0, 0, err
	}
	accepted = time.Since(began)
	r.inbox.await(ctx, []int{id}, r.opt.Wait)
	got := r.inbox.tally([]int{id})
	if got.mailed == 0 {
		return 0, 0, fmt.Errorf("alert %d was not mailed within %v", id, r.opt.Wait)
	}
	return accepted, got.last.Sub(began), nil
}

// raiseAll sends ids concurrently, once each, and returns those accepted. It
// fails only if none was.
func (r *rig) raiseAll(ctx context.Context, ids []int) ([]int, error) {
	return r.raiseAllAs(ctx, ids, critical)
}

func (r *rig) raiseAllAs(ctx context.Context, ids []int, level severity) ([]int, error) {
	errs := make([]error, len(ids))
	var next atomic.Int64
	var wg sync.WaitGroup
	for range r.opt.Conns {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(ids); i = int(next.Add(1)) - 1 {
				errs[i] = r.raise(ctx, ids[i], level)
			}
		})
	}
	wg.Wait()

	var accepted []int
	for i, id := range ids {
		if errs[i] == nil {
			accepted = append(accepted, id)
		}
	}
	if len(accepted) == 0 {
		return nil, fmt.Errorf("no alert was accepted: %w", errs[0])
	}
	return accepted, nil
}

func (r *rig) do(req *http.Request) (status int, err error) {
	resp, err := r.client.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode, nil
}

func (r *rig) logFile() string { return filepath.Join(r.site.workDir, "target.log") }

// withLog adds the end of the target's output to err.
func (r *rig) withLog(err error) error {
	log, _ := os.ReadFile(r.logFile())
	if len(log) == 0 {
		return err
	}
	return fmt.Errorf("%w\nthe target's output ends:\n%s", err, log[max(0, len(log)-2000):])
}

// freeAddrs returns n loopback addresses, from port base up, that are free now.
func freeAddrs(base, n int) ([]string, error) {
	// A child that is being started meanwhile would hold these listeners for a moment after they are closed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var addrs []string
	for port := base; port < base+portSpan; port++ {
		l, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			continue
		}
		defer l.Close()
		addrs = append(addrs, l.Addr().String())
		if len(addrs) == n {
			return addrs, nil
		}
	}
	return nil, fmt.Errorf("fewer than %d free ports from %d to %d", n, base, base+portSpan-1)
}
