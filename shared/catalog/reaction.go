package catalog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/catalog/yamldoc"
)

// A ReactionType says who may start a Process as a reaction.
type ReactionType string

// The reaction types. The last three are those of promotions.
const (
	ReactionAny                  ReactionType = "Any"
	ReactionCheck                ReactionType = "Check"
	ReactionPusher               ReactionType = "Pusher"
	ReactionPushAcceptor         ReactionType = "PushAcceptor"
	ReactionPromoteFurtherPusher ReactionType = "PromoteFurtherPusher"
)

var (
	promotionTypes = []ReactionType{ReactionPusher, ReactionPushAcceptor, ReactionPromoteFurtherPusher}
	reactionTypes  = append([]ReactionType{ReactionAny, ReactionCheck}, promotionTypes...)
)

// ReactionTypes returns every one, in the order in which they are listed.
func ReactionTypes() []ReactionType { return slices.Clone(reactionTypes) }

// The parameters that every reaction is given. Type Check also gets the last two.
const (
	ParamAddress              = "Address"
	ParamData                 = "Data"
	ParamMessage              = "Message"
	ParamSourceObject         = "SourceObject"
	ParamSourceObjectType     = "SourceObjectType"
	ParamSourceObjectUniqueID = "SourceObjectUniqueId"
	ParamCheck                = "Check"
	ParamOutput               = "Output"
)

// The parameters that the reactions of a promotion also get. Promotion is its id.
const (
	ParamPromotion   = "Promotion"
	ParamApplication = "Application"
	ParamRevision    = "Revision"
	ParamDefinitions = "Definitions"
	ParamChanges     = "Changes"
)

// servesChecks reports whether a failed check may start a reaction of the type.
func (t ReactionType) servesChecks() bool { return t == ReactionCheck || t == ReactionAny }

// ServesPeople reports whether a process of the type, or of none, may be started
// by hand or by a post-alert script.
func (t ReactionType) ServesPeople() bool { return t == "" || t == ReactionAny }

// builtInParameters are the ones that Rouse fills in for the type of reaction.
func (t ReactionType) builtInParameters() []string {
	if t == "" {
		return nil
	}
	names := []string{
		ParamAddress, ParamData, ParamMessage, ParamSourceObject, ParamSourceObjectType, ParamSourceObjectUniqueID,
	}
	switch {
	case t == ReactionCheck:
		return append(names, ParamCheck, ParamOutput)
	case slices.Contains(promotionTypes, t):
		return append(names, ParamPromotion, ParamApplication, ParamRevision, ParamDefinitions, ParamChanges)
	}
	return names
}

// OwnParameters returns the Parameters that a caller may give: all but those
// that the reaction type adds.
func (p *Process) OwnParameters() []Parameter {
	builtIn := p.ReactionType.builtInParameters()
	return slices.DeleteFunc(slices.Clone(p.Parameters), func(parameter Parameter) bool {
		return slices.Contains(builtIn, parameter.Name)
	})
}

// A Retyping is a process with another reaction type, and what that does to its parameters.
type Retyping struct {
	Process *Process
	// Added come with the new type, and Dropped go with the old one.
	Added, Dropped []string
	// Replaced are its own, whose names the new type takes.
	Replaced []Parameter
}

// Retyped returns a copy of the process with the reaction type, or none for "".
func (p *Process) Retyped(t ReactionType) Retyping {
	copied := *p
	r, was, is := Retyping{Process: &copied}, p.ReactionType.builtInParameters(), t.builtInParameters()
	copied.ReactionType, copied.Parameters = t, nil
	for _, own := range p.OwnParameters() {
		if _, taken := among(own.Name, is); taken {
			r.Replaced = append(r.Replaced, own)
		} else {
			copied.Parameters = append(copied.Parameters, own)
		}
	}
	for _, name := range is {
		copied.Parameters = append(copied.Parameters, Parameter{Name: name})
		if !slices.Contains(was, name) {
			r.Added = append(r.Added, name)
		}
	}
	r.Dropped = slices.DeleteFunc(was, func(name string) bool { return slices.Contains(is, name) })
	return r
}

const maxRuns = 1000

// A Limit is a rate limit: a number of runs in any period, written as 3/1h.
type Limit struct {
	Runs int
	Per  time.Duration
}

func (l Limit) String() string { return strconv.Itoa(l.Runs) + "/" + Duration(l.Per).String() }

// MarshalText gives the form 3/1h.
func (l Limit) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads the form 3/1h, or 3/h.
func (l *Limit) UnmarshalText(text []byte) error {
	written := string(text)
	count, period, found := strings.Cut(written, "/")
	runs, err := strconv.Atoi(strings.TrimSpace(count))
	if !found || err != nil {
		return fmt.Errorf("%s is not a number of runs in a time; write one such as 3/1h", yamldoc.Quote(written))
	}
	if runs < 1 || runs > maxRuns {
		return fmt.Errorf("%s must allow from 1 to %d runs", yamldoc.Quote(written), maxRuns)
	}
	period = strings.TrimSpace(period)
	if _, isUnit := durationUnits[strings.ToLower(period)]; isUnit {
		period = "1" + period
	}
	per, err := ParseDuration(period)
	if err != nil {
		return fmt.Errorf("%s: %w", yamldoc.Quote(written), err)
	}
	if time.Duration(per) < time.Second {
		return fmt.Errorf("%s must span at least 1s", yamldoc.Quote(written))
	}
	*l = Limit{Runs: runs, Per: time.Duration(per)}
	return nil
}
