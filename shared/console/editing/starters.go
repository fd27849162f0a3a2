package editing

import (
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/console/web"
)

// starter returns what a new definition holds before anything is typed.
func starter(req *web.Request, kind catalog.Kind) catalog.Definition {
	definition := catalog.New(kind)
	definition.Head().Application = UsualApplication(req, kind)
	switch d := definition.(type) {
	case *catalog.User:
		// Whoever is paged must be able to acknowledge.
		d.Roles = []string{catalog.RoleOperator}
	case *catalog.Escalation:
		d.Delay = new(catalog.Duration(15 * time.Minute))
	case *catalog.Schedule:
		year, month, day := req.Now().Date()
		rotation := catalog.Rotation{Start: hours.LocalOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))}
		_ = rotation.Every.UnmarshalText([]byte("1w")) // It is valid.
		d.Timezone, d.Rotations = req.Zone.String(), []catalog.Rotation{rotation}
	case *catalog.MaintenanceWindow:
		d.Timezone = req.Zone.String()
	case *catalog.CheckSet:
		d.Checks = []catalog.Check{{}}
	case *catalog.Process:
		d.ReactionType = "Check"
	case *catalog.Settings:
		d.Name = "default"
	}
	return definition
}
