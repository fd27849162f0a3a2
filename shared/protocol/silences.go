package protocol

import "time"

// SilenceRequest adds a silence. It has either Match or Alert.
type SilenceRequest struct {
	Match   map[string]string `json:"match,omitempty" doc:"Globs for source, server, check, key, severity or a label; all must hold. Commas separate alternatives, and a name that ends in ! is negated."`
	Alert   string            `json:"alert,omitempty" doc:"In place of match, the id of one alert or group"`
	For     Seconds           `json:"for"`
	From    time.Time         `json:"from,omitzero" required:"false" doc:"By default, now"`
	Comment string            `json:"comment,omitempty"`
	DryRun  bool              `json:"dryRun,omitempty" doc:"Say what it would hold, and add nothing"`
}

// ExtendRequest puts off the end of a silence.
type ExtendRequest struct {
	By Seconds `json:"by" doc:"Added to its present end"`
}

// A Silence stops the pages and reactions of the alerts that it matches.
type Silence struct {
	ID           string            `json:"id" doc:"Empty in a dry run, and window:NAME for a maintenance window"`
	Window       string            `json:"window,omitempty" doc:"The MaintenanceWindow whose current or next occurrence it is. It cannot be ended."`
	Recurs       string            `json:"recurs,omitempty" doc:"The window's hours and time zone"`
	Match        map[string]string `json:"match"`
	Alert        string            `json:"alert,omitempty" doc:"The one alert or group that it silences"`
	Group        bool              `json:"group,omitempty" doc:"The alert is a group"`
	Applications []string          `json:"applications,omitempty" doc:"If present, the only ones that it reaches"`
	From         time.Time         `json:"from"`
	To           time.Time         `json:"to"`
	By           string            `json:"by"`
	Comment      string            `json:"comment,omitempty"`
	Redacted     bool              `json:"redacted,omitempty" doc:"Its matches and comment are left out, because it also concerns applications that you may not view"`
	Holds        int               `json:"holds" doc:"How many alerts that you may view it keeps SILENCED"`
	Matched      int               `json:"matched,omitempty" doc:"When it is added, how many it matches, including those that it does not hold"`
	AtLeast      bool              `json:"atLeast,omitempty" doc:"There were too many alerts to count them all"`
	Warnings     []string          `json:"warnings,omitempty" doc:"When it is added, the matches that fit nothing yet"`
	Held         []Member          `json:"held,omitempty" doc:"The worst 100 of the alerts that it holds; only when a single silence is read"`
}
