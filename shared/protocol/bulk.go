package protocol

// An AlertSelection is the query of GET /v1/alerts as a body, in which a mistyped name is refused.
type AlertSelection struct {
	State    string   `json:"state,omitempty" maxLength:"200"`
	Grouped  bool     `json:"grouped,omitempty"`
	Members  bool     `json:"members,omitempty"`
	Team     string   `json:"team,omitempty" maxLength:"200"`
	Source   string   `json:"source,omitempty" maxLength:"200"`
	Label    []string `json:"label,omitempty" maxItems:"200"`
	Severity string   `json:"severity,omitempty" maxLength:"200"`
	Since    string   `json:"since,omitempty" maxLength:"200"`
	Until    string   `json:"until,omitempty" maxLength:"200"`
	Mine     bool     `json:"mine,omitempty"`
	Search   string   `json:"q,omitempty"`
}

// A BulkQuestion asks what an action on all the alerts that match would take.
type BulkQuestion struct {
	Action string         `json:"action" enum:"acknowledge,resolve"`
	Match  AlertSelection `json:"match" doc:"As the query of GET /v1/alerts; {} matches every alert"`
}

// A BulkPreview answers a BulkQuestion.
type BulkPreview struct {
	BulkReach
	AsOf string `json:"asOf" doc:"Give this with the action, which then leaves the alerts that arrive after now"`
}

// A BulkReach counts what an action would take.
type BulkReach struct {
	Alerts   int  `json:"alerts"`
	Members  int  `json:"members,omitempty" doc:"Those of the alerts that are in groups"`
	Groups   int  `json:"groups,omitempty" doc:"Groups that would be taken whole"`
	InGroups int  `json:"inGroups,omitempty" doc:"The further alerts that are in those groups"`
	Barred   int  `json:"barred,omitempty" doc:"Others that match, and that you may not answer"`
	AtLeast  bool `json:"atLeast,omitempty" doc:"The count stopped at its limit, so there may be more"`
}

// A BulkRequest asks for one step of an action on all the alerts that match.
type BulkRequest struct {
	BulkQuestion
	AsOf   string `json:"asOf" maxLength:"100" doc:"From the preview"`
	Cursor string `json:"cursor,omitempty" maxLength:"200" doc:"The next of the previous step"`
}

// A BulkStep is what one step did.
type BulkStep struct {
	BulkTally
	Next string `json:"next,omitempty" doc:"The cursor of the next step; absent on the last"`
}

// A BulkTally counts what an action did.
type BulkTally struct {
	Alerts   int    `json:"alerts" doc:"The alerts that were changed, with the members of groups"`
	InGroups int    `json:"inGroups,omitempty" doc:"Those of them that went with their whole group"`
	Groups   int    `json:"groups,omitempty"`
	Already  int    `json:"-"`
	Later    int    `json:"later,omitempty" doc:"Left, because they began to page, were acknowledged, or their group grew after asOf"`
	Refused  int    `json:"refused,omitempty"`
	Reason   string `json:"reason,omitempty" doc:"Why the first of the refused was"`
}
