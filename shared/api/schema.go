package api

import (
	"context"
	"encoding/json"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/catalog/schema"
)

func (s *server) schemaRoutes() {
	route(s, http.MethodGet, "/v1/schema", "Get the JSON Schema of definitions", definitionSchema)
}

// definitionSchema needs no privilege, since the schema is the same in every instance.
func definitionSchema(context.Context, access.Caller, *nothing) (json.RawMessage, error) {
	return json.RawMessage(schema.JSON), nil
}
