// Package promotions sends definitions to another instance, and imports those that one sends.
package promotions

import (
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/promotion"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db          *records.DB
	definitions *definitions.Service
	remotes     promotion.Remotes
}

// New returns the service.
func New(db *records.DB, definitions *definitions.Service, remotes promotion.Remotes) *Service {
	return &Service{db: db, definitions: definitions, remotes: remotes}
}
