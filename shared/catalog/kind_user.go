package catalog

import (
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog/hours"
	"rouse/shared/catalog/yamldoc"
)

// Administrator is the user that always exists, and that cannot be defined, so
// that no apply can lock everyone out.
const Administrator = "admin"

// A User is a person or a program that holds tokens. The user `admin` always exists, and
// cannot be defined.
type User struct {
	Header
	Aliased
	// The mail address at which the user is paged.
	Email string `json:"email,omitempty"`
	// The number at which the user is called and texted, with its country code.
	Phone string `json:"phone,omitempty"`
	// The user's time zone, for the notices of their shifts and for their nights in reports.
	// Without it, that of the rotation or schedule in which they are on call counts, or else UTC.
	Timezone string `json:"timezone,omitempty"`
	// Up to 20 channels that also reach the user.
	Channels []string `json:"channels,omitempty" names:"Channel"`
	// Up to 20 steps by which a page reaches the user. Without them, those of the Settings
	// apply. Without those, the user is mailed at once. For `error` and `critical` alerts, their
	// channels are also paged at once, and their phone is called after a minute.
	Notify []NotifyStep `json:"notify,omitempty"`
	// The user's roles. The roles `admin`, `operator` and `viewer` are built in.
	Roles []string `json:"roles,omitempty" names:"Role"`
}

const maxUserChannels = 20

func (u *User) validate(f yamldoc.Field) {
	if strings.EqualFold(u.Name, Administrator) {
		f.At("name").Errorf("belongs to the built-in administrator; choose another")
	}
	if u.Email != "" {
		u.Email = normalizeMailAddress(f.At("email"), u.Email)
	}
	if u.Phone != "" {
		u.Phone = normalizePhone(f.At("phone"), u.Phone)
	}
	if _, err := hours.Zone(u.Timezone); u.Timezone != "" && err != nil {
		f.At("timezone").Errorf("%v", err)
	}
	validateNotify(f.At("notify"), u.Notify)
	u.warnOfIdleSteps(f)
	u.Channels = normalizeNames(f.At("channels"), u.Channels)
	validateCount(f.At("channels"), len(u.Channels), maxUserChannels)
	u.Roles = normalizeNames(f.At("roles"), u.Roles, builtInRoles...)
}

// Zone is the user's time zone.
func (u *User) Zone() *time.Location { return zoneNamed(u.Timezone) }

func (u *User) warnOfIdleSteps(f yamldoc.Field) {
	eachWay(f.At("notify"), u.Notify, func(at yamldoc.Field, way Way) {
		switch {
		case (way == ByEmail || way == BySlack) && !f.At("email").Given():
			at.Warn("is passed over, because the user has no email")
		case (way == BySMS || way == ByCall) && !f.At("phone").Given():
			at.Warn("is passed over until the user has a phone, here or from rouse profile set")
		case way == ByChannels && len(u.Channels) == 0:
			at.Warn("is passed over, because the user has no channels")
		}
	})
}

func (u *User) references(f yamldoc.Field) []reference {
	return slices.Concat(
		listReferences(f.At("channels"), KindChannel, u.Channels),
		notifyReferences(f.At("notify"), u.Notify),
		listReferences(f.At("roles"), KindRole, u.Roles, builtInRoles...),
	)
}

func (u *User) providers(f yamldoc.Field) []providerUse {
	return notifyProviders(f.At("notify"), u.Notify)
}

// CheckUser checks a user who comes from no file against the catalog, and puts their fields in
// the standard spelling. It changes the user's lists in place. Its error is Problems.
func (c *Catalog) CheckUser(u *User) error {
	ch, doc := change{before: c, after: c, batch: &batch{}}, newDocument(u)
	u.validate(doc.Root())
	problems := append(doc.attribute(doc.Errors...), ch.missingProviders(doc)...)
	for _, r := range notifyReferences(doc.Root().At("notify"), u.Notify) {
		if !r.from.Refused() && c.Get(r.to) == nil {
			problems = append(problems, doc.attribute(r.from.Problem("%s does not exist", yamldoc.Quote(r.to.Name)))...)
		}
	}
	if len(problems) > 0 {
		return problems
	}
	return nil
}

func unreachableUserWarning(c *Catalog, target Definition) string {
	switch u := target.(*User); {
	case len(c.Contacts(u, Critical)) > 0:
		return ""
	case u.Email == "" && len(u.Channels) == 0 && u.Phone == "":
		return "is a User with no email and no channels, so nothing can reach them"
	}
	return "is a User whom none of their notify steps can reach"
}
