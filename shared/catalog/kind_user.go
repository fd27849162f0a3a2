package catalog

import (
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// Administrator is the user that always exists, and that cannot be defined, so
// that no apply can lock everyone out.
const Administrator = "admin"

// A User is a person or a program that holds tokens. The user `admin` always exists, and
// cannot be defined.
type User struct {
	Header
	// The mail address at which the user is paged.
	Email string `json:"email,omitempty"`
	// Up to 20 channels that also reach the user.
	Channels []string `json:"channels,omitempty" names:"Channel"`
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
	u.Channels = normalizeNames(f.At("channels"), u.Channels)
	validateCount(f.At("channels"), len(u.Channels), maxUserChannels)
	u.Roles = normalizeNames(f.At("roles"), u.Roles, builtInRoles...)
}

func (u *User) references(f yamldoc.Field) []reference {
	return append(listReferences(f.At("channels"), KindChannel, u.Channels), listReferences(f.At("roles"), KindRole, u.Roles, builtInRoles...)...)
}

func unreachableUserWarning(target Definition) string {
	if u := target.(*User); u.Email == "" && len(u.Channels) == 0 {
		return "is a User with no email and no channels, so nothing can reach them"
	}
	return ""
}
