package web

import (
	"time"

	"rouse/shared/catalog/hours"
)

// zoneCookie is set by the page's script, to the browser's time zone.
const zoneCookie = "zone"

// browserZone is nil without scripts, and for a zone that is not known here.
func (req *Request) browserZone() *time.Location {
	zone, _ := hours.Zone(req.Cookies.Get(req.HTTP, zoneCookie))
	return zone
}

// profileZone is nil for a user who has none, such as the built-in admin.
func (req *Request) profileZone() *time.Location {
	profile, err := req.Engine.Profiles.Get(req.Ctx, req.Caller, "")
	if err != nil {
		return nil
	}
	zone, _ := hours.Zone(profile.User.Timezone)
	return zone
}

// Now is the time in the reader's zone.
func (req *Request) Now() time.Time { return time.Now().In(req.Zone) }

// Clock writes a time in the reader's zone, for a sentence.
func (req *Request) Clock(t time.Time) string { return t.In(req.Zone).Format("Mon 2 Jan 15:04 MST") }
