package protocol

import "time"

// PromotionApplied is the state of a promotion that has succeeded.
const PromotionApplied = "APPLIED"

// PromoteRequest sends definitions to a RemoteSystem. It has exactly one of
// Application, All and Further.
type PromoteRequest struct {
	Remote      string `json:"remote"`
	Application string `json:"application,omitempty"`
	All         bool   `json:"all,omitempty"`
	Further     string `json:"further,omitempty" doc:"The id of a promotion that was applied here, to send on unchanged"`
	Digest      string `json:"digest,omitempty" doc:"From the preview: refuse if the definitions to send have changed since"`
	Against     *int   `json:"against,omitempty" minimum:"0" doc:"From the preview: refuse if the receiver has changed them since"`
}

// A Difference is what a promotion does to the receiver.
type Difference struct {
	Against  int      `json:"against" doc:"The receiver's revision that this was worked out for"`
	Changes  []Change `json:"changes" nullable:"false"`
	More     int      `json:"more,omitempty" doc:"How many changes are left out"`
	Warnings []string `json:"warnings,omitempty"`
}

// PromotionContent describes what is promoted. It stays the same from instance to instance.
type PromotionContent struct {
	Application string `json:"application,omitempty" doc:"Absent for all"`
	Revision    int    `json:"revision" doc:"The revision that it was taken from, at the first instance"`
	Definitions int    `json:"definitions" doc:"How many it holds"`
	Digest      string `json:"digest" doc:"The SHA-256 of their YAML"`
}

// A PromotionPreview is what a PromoteRequest would do.
type PromotionPreview struct {
	Remote string `json:"remote"`
	URL    string `json:"url"`
	PromotionContent
	Difference Difference `json:"difference"`
}

// A Promotion is one end's record. Both ends use the same id.
type Promotion struct {
	ID        string `json:"id"`
	Direction string `json:"direction" doc:"SENT or RECEIVED"`
	Remote    string `json:"remote"`
	URL       string `json:"url,omitempty"`
	By        string `json:"by"`
	Further   string `json:"further,omitempty" doc:"The received promotion that this one sends on"`
	PromotionContent
	State      string           `json:"state" doc:"CHECKING, SENDING, DELIVERED or IMPORTING; at the end APPLIED, REJECTED, FAILED or UNKNOWN"`
	Reason     string           `json:"reason,omitempty" doc:"Why it was not applied, or what holds it up"`
	Process    string           `json:"process,omitempty" doc:"The run of this end's reaction"`
	AppliedAs  int              `json:"appliedAs,omitempty" doc:"The receiver's revision after the import"`
	StartedAt  time.Time        `json:"startedAt"`
	EndedAt    time.Time        `json:"endedAt,omitzero"`
	Difference *Difference      `json:"difference,omitempty" doc:"Not in lists"`
	History    []PromotionEntry `json:"history,omitempty" doc:"Not in lists"`
}

// A PromotionEntry is one line of a promotion's history.
type PromotionEntry struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// A Push is a promotion on its way from one instance to another.
type Push struct {
	ID          string `json:"id" doc:"A ULID. A repeat is answered with the first one's receipt."`
	From        string `json:"from,omitempty" doc:"Where the sender is served"`
	Application string `json:"application,omitempty" doc:"Absent for all"`
	Revision    int    `json:"revision" minimum:"0"`
	Against     *int   `json:"against,omitempty" minimum:"0" doc:"The receiver's revision whose difference was shown"`
	Definitions []byte `json:"definitions" doc:"YAML, compressed with gzip"`
}

// A Receipt is the receiver's answer to a push.
type Receipt struct {
	ID       string `json:"id"`
	State    string `json:"state" doc:"CHECKING or IMPORTING; at the end APPLIED, REJECTED or FAILED"`
	Reason   string `json:"reason,omitempty"`
	Revision int    `json:"revision,omitempty" doc:"The receiver's revision after the import"`
}
