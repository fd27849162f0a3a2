package schedulepages

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"rouse/shared/catalog/hours"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/schedules"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/text"
)

func addOverride(req *web.Request, s *editing.Subject) error {
	// The times are in the zone that the form named, even if the browser has told another since.
	named, _ := hours.Zone(req.Field("zone"))
	req.Zone = cmp.Or(named, req.Zone)
	override := oncall.OverrideRequest{Schedule: s.Name, User: req.Field("user"), InsteadOf: req.Field("insteadOf"), From: req.Field("from"), To: req.Field("to")}
	added, err := addInReadersZone(req, override)
	if err != nil {
		fb, form := editing.FeedbackOf(req, err), web.FillForm(req.HTTP.PostForm)
		if field := overrideField(err, override); field != "" {
			form.Errors[field], fb.Refusal.Lines = fb.Refusal.Lines, []string{"No override was added. Correct what is marked below."}
		}
		return showCalendar(req, s, fb, form)
	}
	covers := fmt.Sprintf("%s covers from %s to %s.", added.User, req.Clock(added.From), req.Clock(added.To))
	var relieved []string
	for _, change := range added.Changes {
		if change.Loses > 0 {
			relieved = append(relieved, change.User)
		}
	}
	if len(relieved) > 0 {
		covers += " This relieves " + text.JoinAtMost(relieved, namedUsers, ", ") + "."
	}
	switch {
	case len(added.Changes) == 0:
		return req.Warned(backTo(req, s), "The override was added, but it changes nobody's shift.")
	case len(added.Warnings) > 0:
		return req.Warned(backTo(req, s), "%s Note that %s.", covers, strings.Join(added.Warnings, "; "))
	}
	return req.Done(backTo(req, s), "%s", covers)
}

// addInReadersZone hands the engine exact times, since it would read others in the schedule's zone.
func addInReadersZone(req *web.Request, override oncall.OverrideRequest) (schedules.AddedOverride, error) {
	from, to, err := override.Times(req.Now())
	if err != nil {
		return schedules.AddedOverride{}, err
	}
	override.From, override.To = from.Format(time.RFC3339Nano), to.Format(time.RFC3339Nano)
	return req.Engine.Schedules.AddOverride(req.Ctx, req.Caller, override)
}

func backTo(req *web.Request, s *editing.Subject) string {
	return s.Home + "?" + url.Values{"week": {req.Field("week")}}.Encode()
}

// overrideField returns the field that a refusal is about, or "".
func overrideField(err error, override oncall.OverrideRequest) string {
	refused, ok := errors.AsType[*fault.Error](err)
	switch {
	case !ok || refused.Code != fault.Invalid && refused.Code != fault.NotFound:
		return ""
	case strings.HasPrefix(refused.Message, "from "):
		return "from"
	case strings.HasPrefix(refused.Message, "to "), strings.Contains(refused.Message, " override "):
		return "to"
	case override.InsteadOf != "" && strings.HasPrefix(refused.Message, "User "+override.InsteadOf+" "):
		return "insteadOf"
	}
	return "user"
}

func removeOverride(req *web.Request, s *editing.Subject) error {
	removed, err := req.Engine.Schedules.RemoveOverride(req.Ctx, req.Caller, s.Name, req.HTTP.PathValue("id"))
	if err != nil {
		return req.Failed(backTo(req, s), err)
	}
	return req.Done(backTo(req, s), "Removed the override for %s, from %s to %s.", removed.User, req.Clock(removed.From), req.Clock(removed.To))
}
