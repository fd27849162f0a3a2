package emulator

import (
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// taskPort is where kumo invokes functions for its machines and topics, whatever
// port it listens on itself. The process holds it while it has stacks, and
// hands each invocation to the stack that has the function. So stacks can run
// side by side, and another process waits its turn.
const taskPort = "4566"

var taskPortUsers struct {
	sync.Mutex
	server *http.Server
	stacks map[string]http.Handler
}

// shareTaskPort sends the invocations of a stack's functions to handler until
// the test ends.
func shareTaskPort(t T, stackName string, handler http.Handler) {
	t.Helper()
	users := &taskPortUsers
	users.Lock()
	defer users.Unlock()
	if len(users.stacks) == 0 {
		listener := awaitTaskPort(t)
		server := &http.Server{Handler: http.HandlerFunc(routeInvocation)}
		go func() { _ = server.Serve(listener) }()
		users.server, users.stacks = server, map[string]http.Handler{}
	}
	users.stacks[stackName] = handler
	t.Cleanup(func() {
		users.Lock()
		defer users.Unlock()
		delete(users.stacks, stackName)
		if len(users.stacks) == 0 {
			users.server.Close()
		}
	})
}

func awaitTaskPort(t T) net.Listener {
	t.Helper()
	const longestSuite = 10 * time.Minute
	for deadline := time.Now().Add(longestSuite); ; time.Sleep(100 * time.Millisecond) {
		listener, err := net.Listen("tcp", "127.0.0.1:"+taskPort)
		if err == nil {
			return listener
		}
		if time.Now().After(deadline) {
			t.Fatalf("%v; is LocalStack or another emulator running?", err)
		}
	}
}

func routeInvocation(w http.ResponseWriter, r *http.Request) {
	handler := http.NotFoundHandler()
	taskPortUsers.Lock()
	for name, stack := range taskPortUsers.stacks {
		if strings.Contains(r.URL.Path, name) {
			handler = stack
		}
	}
	taskPortUsers.Unlock()
	handler.ServeHTTP(w, r)
}
