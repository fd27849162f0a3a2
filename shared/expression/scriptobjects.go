package expression

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"rouse/shared/text"
)

// What one run of a script may ask for.
const (
	maxLogs     = 50
	maxLogChars = 1024
	maxEffects  = 5
)

// A scriptRun is what a script was given, and what it has asked for so far.
type scriptRun struct {
	ScriptScope
	actions       []Action
	logs, effects int
	held          map[string]bool // by queue, as the actions would leave it
}

// The objects of a script. Their state is in the scope.
type (
	logObject     struct{}
	contextObject struct{}
	sessionObject struct{}
	alertObject   struct{}
	queueObject   struct{ name string }
	parameters    map[string]string
)

const (
	sessionName      = "jcsSession"
	startProcessName = "startProcess"
	getQueueName     = "getQueueByName"
)

var scriptObjects = map[string]any{
	"jcsOutLog":                          logObject{},
	"jcsAlertEscalationPostAlertContext": contextObject{},
	sessionName:                          sessionObject{},
}

var objectMethods = map[reflect.Type]map[string]any{
	reflect.TypeFor[logObject](): {LevelInfo: logAt(LevelInfo), LevelWarn: logAt(LevelWarn), LevelError: logAt(LevelError)},
	reflect.TypeFor[contextObject](): {
		"isResend": func(s *scope, _ contextObject) bool { return s.script.Resend },
		"getStage": func(s *scope, _ contextObject) string { return s.script.Stage },
		"getAlert": func(contextObject) alertObject { return alertObject{} },
	},
	reflect.TypeFor[alertObject](): alertGetters(),
	reflect.TypeFor[sessionObject](): {
		getQueueName:     getQueue,
		startProcessName: startProcess,
		"acknowledge":    func(s *scope, _ sessionObject) error { return s.script.request(Acknowledge{}) },
		"resolve":        func(s *scope, _ sessionObject) error { return s.script.request(Resolve{}) },
	},
	reflect.TypeFor[queueObject](): {
		"getName": func(q queueObject) string { return q.name },
		"isHeld":  func(s *scope, q queueObject) bool { return s.script.held[q.name] },
		"hold": func(s *scope, q queueObject) error {
			s.script.held[q.name] = true
			return s.script.request(HoldQueue{q.name})
		},
		"release": func(s *scope, q queueObject) error {
			s.script.held[q.name] = false
			return s.script.request(ReleaseQueue{q.name})
		},
	},
}

func alertGetters() map[string]any {
	getters := map[string]any{
		"getId":     func(s *scope, _ alertObject) string { return s.script.AlertID },
		"getLabel":  func(s *scope, _ alertObject, name string) string { return s.alert.Labels[name] },
		"getLabels": func(s *scope, _ alertObject) map[string]string { return s.alert.Labels },
	}
	for name, read := range textVariables {
		getters["get"+strings.ToUpper(name[:1])+name[1:]] = func(s *scope, _ alertObject) string { return read(&s.alert) }
	}
	return getters
}

func logAt(level string) func(*scope, logObject, string) error {
	return func(s *scope, _ logObject, message string) error {
		s.script.logs++
		if s.script.logs > maxLogs {
			return fmt.Errorf("a script may log at most %d times", maxLogs)
		}
		s.script.actions = append(s.script.actions, Log{level, text.CutChars(message, maxLogChars)})
		return nil
	}
}

func (r *scriptRun) request(action Action) error {
	r.effects++
	if r.effects > maxEffects {
		return fmt.Errorf("a script may do at most %d things beside logging", maxEffects)
	}
	r.actions = append(r.actions, action)
	return nil
}

func getQueue(s *scope, _ sessionObject, name string) (queueObject, error) {
	if _, known := s.script.held[name]; known {
		return queueObject{name}, nil
	}
	if s.script.Queue == nil {
		return queueObject{}, errors.New("there are no queues here")
	}
	held, err := s.script.Queue(name)
	s.script.held[name] = held
	return queueObject{name}, err
}

func startProcess(s *scope, _ sessionObject, definition string, values ...parameters) error {
	return s.script.request(StartProcess{definition, optional(values, nil)})
}

// An Action is what a script asks for: a Log, HoldQueue, ReleaseQueue,
// StartProcess, Acknowledge or Resolve.
type Action interface{ isAction() }

// The levels of a Log.
const (
	LevelInfo  = "info"
	LevelWarn  = "warn"
	LevelError = "error"
)

// Log writes to the alert's timeline and the engine's log.
type Log struct{ Level, Text string }

// HoldQueue stops a queue from offering work.
type HoldQueue struct{ Name string }

// ReleaseQueue lets a queue offer work again.
type ReleaseQueue struct{ Name string }

// StartProcess starts a ProcessDefinition.
type StartProcess struct {
	Definition string
	Parameters map[string]string
}

// Acknowledge acknowledges the alert.
type Acknowledge struct{}

// Resolve resolves the alert.
type Resolve struct{}

func (Log) isAction()          {}
func (HoldQueue) isAction()    {}
func (ReleaseQueue) isAction() {}
func (StartProcess) isAction() {}
func (Acknowledge) isAction()  {}
func (Resolve) isAction()      {}
