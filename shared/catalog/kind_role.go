package catalog

import (
	"slices"

	"rouse/shared/catalog/yamldoc"
)

// The built-in roles.
const (
	RoleAdmin    = "admin"
	RoleOperator = "operator"
	RoleViewer   = "viewer"
)

var builtInRoles = []string{RoleAdmin, RoleOperator, RoleViewer}

// BuiltInRoles returns their names.
func BuiltInRoles() []string { return slices.Clone(builtInRoles) }

// A Role grants privileges to the users who have it. It cannot be named `admin`,
// `operator` or `viewer`.
type Role struct {
	Header
	// What the role allows, such as `[AlertEscalation.Edit, Alert.Acknowledge]`.
	Privileges []Privilege `json:"privileges,omitempty"`
	// The applications in which the privileges apply. Without it, they apply in all. An empty
	// list is refused.
	Applications []string `json:"applications,omitempty" is:"name"`
}

// Role returns the Role of that name, or nil. The built-in roles are not definitions.
func (c *Catalog) Role(name string) *Role { return lookup[*Role](c, KindRole, name) }

func (r *Role) validate(f yamldoc.Field) {
	if _, taken := among(r.Name, builtInRoles); taken {
		f.At("name").Errorf("belongs to a built-in role; choose another")
	}
	r.validatePrivileges(f.At("privileges"))
	applications := f.At("applications")
	if applications.Given() && len(r.Applications) == 0 {
		applications.Errorf("is empty, which could mean none or all; name some, or remove it for all")
	}
	r.Applications = normalizeNames(applications, r.Applications)
}

func (r *Role) validatePrivileges(f yamldoc.Field) {
	if len(r.Privileges) == 0 {
		f.Warn("is missing, so the role grants nothing")
	}
	var kept []Privilege
	known := Privileges()
	for i, written := range r.Privileges {
		privilege, ok := among(written, known)
		if !ok {
			f.Value(i).Errorf("%s is unknown%s", yamldoc.Quote(string(written)), privilegeHint(string(written)))
		} else if !slices.Contains(kept, privilege) {
			kept = append(kept, privilege)
		}
	}
	r.Privileges = kept
}
