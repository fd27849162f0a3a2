// Package shop is the demo's toy web service, with its check and its start
// script. Each runs as a process of its own, through a hidden command of rouse.
package shop

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Command is the name of the hidden command that holds serve, check and start.
const Command = "toy"

const (
	configFile   = "config.json"
	instanceFile = "instance.json"
)

// A Shop is the service whose files are in Dir.
type Shop struct {
	Dir string
}

type config struct {
	// Lifeline is an address that the shop stays connected to. It exits when the
	// connection ends, so it cannot outlive the demo, however that dies.
	Lifeline string `json:"lifeline"`
}

// An instance is the process that was started last.
type instance struct {
	Address string `json:"address"`
	PID     int    `json:"pid"`
}

// Install writes the shop's configuration. Closing the result ends every
// instance, and lets no new one start.
func (s Shop) Install() (io.Closer, error) {
	if err := os.Mkdir(s.Dir, 0o700); err != nil {
		return nil, err
	}
	lifeline, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	if err := write(s, configFile, config{Lifeline: lifeline.Addr().String()}); err != nil {
		lifeline.Close()
		return nil, err
	}
	return lifeline, nil
}

// Serve runs the service. It writes one line to ready when it answers.
func (s Shop) Serve(ready io.Writer) error {
	settings, err := read[config](s, configFile)
	if err != nil {
		return err
	}
	lifeline, err := net.Dial("tcp", settings.Lifeline)
	if err != nil {
		return fmt.Errorf("the demo has ended: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if err := write(s, instanceFile, instance{Address: listener.Addr().String(), PID: os.Getpid()}); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		listener.Close()
	}()
	fmt.Fprintf(ready, "the shop is up at http://%s as process %d\n", listener.Addr(), os.Getpid())
	err = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "open for business")
	}))
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

// Start starts the service in the background, and returns once it answers.
func (s Shop) Start() (output string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	service := exec.Command(self, Command, "serve", s.Dir)
	service.Stderr = os.Stderr
	ready, err := service.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := service.Start(); err != nil {
		return "", err
	}
	line, err := bufio.NewReader(ready).ReadString('\n')
	if err != nil {
		_ = service.Wait()
		return "", errors.New("gave up starting")
	}
	go func() { _ = service.Wait() }()
	return line, nil
}

// Check asks the service for its front page.
func (s Shop) Check(out io.Writer) error {
	running, err := read[instance](s, instanceFile)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 5 * time.Second}).Get("http://" + running.Address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(out, response.Body)
	return err
}

// Kill ends the service as a crash would, and returns its process id.
func (s Shop) Kill() (int, error) {
	running, err := read[instance](s, instanceFile)
	if err != nil {
		return 0, err
	}
	process, err := os.FindProcess(running.PID)
	if err != nil {
		return 0, err
	}
	return running.PID, process.Kill()
}

// Corrupt damages the configuration, so that no restart can help.
func (s Shop) Corrupt() error {
	return os.WriteFile(filepath.Join(s.Dir, configFile), []byte("<<<<<<< HEAD\n"), 0o600)
}

// ShellCommand returns the line that runs check or start in the system's shell.
func (s Shop) ShellCommand(verb string) (string, error) {
	self, err := os.Executable()
	return strings.Join([]string{quote(self), Command, verb, quote(s.Dir)}, " "), err
}

func quote(path string) string {
	if runtime.GOOS == "windows" {
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func read[File any](s Shop, name string) (file File, err error) {
	content, err := os.ReadFile(filepath.Join(s.Dir, name))
	if err != nil {
		return file, err
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

func write[File any](s Shop, name string, file File) error {
	content, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Dir, name), content, 0o600)
}
