package schedules

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"regexp"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/engine/secrets"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/store"
)

func feedKey(id string) store.Key { return store.Key{Partition: "calendar/" + id, Sort: "feed"} }

const (
	// calendarLookBack finds the start of the shift that is under way.
	calendarLookBack  = 31 * 24 * time.Hour
	maxCalendarShifts = 2000
	// maxRenames is how many renames of its user a calendar URL outlives.
	maxRenames = 10
)

// A Feed is what a user's calendar URL is derived from, with the engine's signing key.
type Feed struct {
	User string `json:"user"`
	// Since is the revision that created the user. A later one of that name is someone else.
	Since int    `json:"since"`
	Nonce string `json:"nonce"`
}

// A Calendar is a user's coming shifts.
type Calendar struct {
	User   string
	At     time.Time
	Duties []oncall.Duty
}

// CalendarURL returns the private URL of a user's shifts. With replace it makes a
// new one, and the old one stops working.
func (svc *Service) CalendarURL(ctx context.Context, caller access.Caller, user string, replace bool) (string, error) {
	owner := access.User(user)
	if err := caller.NeedUnless(owner, catalog.TokenManage, access.Everywhere); err != nil {
		return "", err
	}
	if owner == access.Administrator {
		return "", fault.New(fault.Invalid, "the built-in administrator has no shifts; ask for those of a User, with rouse oncall --calendar --user NAME")
	}
	f, err := records.Transact(ctx, svc.db, func(t *records.Tx) (*Feed, error) { return feedOf(t, caller, owner, replace) })
	if err != nil {
		return "", err
	}
	file, err := calendarFile(ctx, svc.db, f)
	return svc.db.PublicURL + "/calendar/" + records.Digest(user) + "/" + file, err
}

func feedOf(t *records.Tx, caller access.Caller, owner access.Subject, replace bool) (*Feed, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	if current.User(owner.Name) == nil {
		return nil, current.Missing(caller, owner.Ref())
	}
	key, did := feedKey(records.Digest(owner.Name)), "show the calendar URL"
	f, err := records.LoadOrZero[Feed](t, key)
	switch {
	case err != nil:
		return nil, err
	case replace || !f.lives(current):
		*f, did = Feed{User: owner.Name, Since: current.UsersSince[owner.Name], Nonce: rand.Text()}, "make a new calendar URL"
		records.Put(t, store.Item{Key: key}, f)
	case caller.Subject == owner:
		return f, nil
	}
	return f, audit.Record(t, caller.String(), catalog.TokenManage, owner.Ref().String(), did)
}

func (f *Feed) lives(current *records.Revision) bool {
	return current.User(f.User) != nil && f.Since == current.UsersSince[f.User]
}

// calendarFile is the secret part of the URL. No channel's name has a slash, so
// none has this key.
func calendarFile(ctx context.Context, db *records.DB, f *Feed) (string, error) {
	key, err := secrets.SigningKey(ctx, db, "calendar/"+f.Nonce)
	return hex.EncodeToString(key) + ".ics", err
}

var wellFormedDigest = regexp.MustCompile(`^[\w-]{24}$`)

// Calendar returns the shifts behind the last two parts of a calendar URL, which
// are the only credential.
func (svc *Service) Calendar(ctx context.Context, id, file string) (Calendar, error) {
	t := svc.db.Begin(ctx)
	f, err := followFeed(t, id, file)
	if err != nil {
		return Calendar{}, err
	}
	if f == nil {
		return Calendar{}, fault.New(fault.NotFound, "this calendar URL is incomplete, or has been replaced; see rouse oncall --calendar")
	}
	overrides, err := AllOverrides(ctx, svc.db)
	duties := oncall.NewOutlook(profiles.AllReachable(t, t.Revision.Catalog), overrides, t.Now).Duties(f.User, calendarLookBack)
	return Calendar{User: f.User, At: t.Now, Duties: duties[:min(len(duties), maxCalendarShifts)]}, err
}

// followFeed returns nil for every kind of wrong URL, so that none tells who has a feed.
func followFeed(t *records.Tx, id, file string) (*Feed, error) {
	current, err := t.Catalog()
	if err != nil || !wellFormedDigest.MatchString(id) {
		return nil, err
	}
	f, err := records.Load[Feed](t, feedKey(id))
	// A feed that has no nonce was left by a rename, and says under which name its URL lives on.
	for hops := 0; f != nil && f.Nonce == "" && hops < maxRenames; hops++ {
		f, err = records.Load[Feed](t, feedKey(records.Digest(f.User)))
	}
	if f == nil || !f.lives(current) {
		return nil, err
	}
	right, err := calendarFile(t.Ctx, t.DB, f)
	if err != nil || subtle.ConstantTimeCompare([]byte(file), []byte(right)) != 1 {
		return nil, err
	}
	return f, nil
}
