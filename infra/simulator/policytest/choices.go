package policytest

import (
	"strings"

	"rouse/infra/simulator"
	"rouse/shared/check"
)

// The values that the fields outcome, repair and status allow.
var (
	Outcomes = []simulator.Outcome{simulator.Works, simulator.Fails, simulator.Hangs}
	Repairs  = []simulator.Outcome{simulator.Works, simulator.NoEffect, simulator.Fails, simulator.Hangs}
	Statuses = []check.Status{check.Fail, check.Warn, check.Unknown}
)

// AcknowledgeAlias is short for do: acknowledge.
const AcknowledgeAlias = "ack"

// EventKeys are the keys that an event needs, and those that it may have, besides at and do.
type EventKeys struct{ Required, Optional []string }

// Actions returns the keys of each value of do.
func Actions() map[string]EventKeys {
	actions := map[string]EventKeys{}
	for name, action := range actionSpecs {
		actions[name] = EventKeys{strings.Fields(action.needs), strings.Fields(action.takes)}
	}
	return actions
}
