package api

import (
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// These describe the main fields of more of other products' bodies.
type (
	enqueueV1Body struct {
		_           struct{}        `additionalProperties:"true"`
		ServiceKey  string          `json:"service_key,omitempty" doc:"A source's token, unless it is in the header X-Routing-Key"`
		Type        string          `json:"event_type" enum:"trigger,acknowledge,resolve"`
		IncidentKey string          `json:"incident_key,omitempty" doc:"The alert's key; needed to acknowledge or resolve"`
		Description string          `json:"description,omitempty" doc:"The summary"`
		Details     json.RawMessage `json:"details,omitempty"`
	}
	opsgenieCreateBody struct {
		_           struct{}            `additionalProperties:"true"`
		Message     string              `json:"message" doc:"The summary"`
		Alias       string              `json:"alias,omitempty" doc:"The alert's key"`
		Description string              `json:"description,omitempty" doc:"The details"`
		Priority    string              `json:"priority,omitempty" doc:"P1 to P5; without it, the severity is error"`
		Responders  []opsgenieResponder `json:"responders,omitempty"`
		Tags        []string            `json:"tags,omitempty"`
		Details     map[string]string   `json:"details,omitempty" doc:"Labels"`
	}
	opsgenieResponder struct {
		Type     string `json:"type" enum:"team,user,escalation,schedule"`
		ID       string `json:"id,omitempty"`
		Name     string `json:"name,omitempty"`
		Username string `json:"username,omitempty"`
	}
	opsgenieAccepted struct {
		Result    string  `json:"result"`
		Took      float64 `json:"took"`
		RequestID string  `json:"requestId" doc:"For GET /v2/alerts/requests/{requestId}"`
	}
)

// describeMoreInbound leaves the rest of Opsgenie's API to Opsgenie's own description.
func (s *server) describeMoreInbound() {
	describe := func(operation huma.Operation, body *huma.Schema, status string, answer *huma.Schema) {
		operation.Method, operation.OperationID = http.MethodPost, notInID.ReplaceAllString(operation.Summary, "-")
		operation.RequestBody = &huma.RequestBody{Required: true, Content: asJSON(body)}
		operation.Responses = map[string]*huma.Response{
			status: {Description: "It is stored", Content: asJSON(answer)}, "default": {Description: "Error"},
		}
		s.api.OpenAPI().AddOperation(&operation)
	}
	describe(huma.Operation{
		Path: webhooksPath + formatJSON, Summary: "Take any JSON by the mapping of its source",
		Description: "Needs the token of an AlertSource, as bearer, as the password of basic authentication, or in the query.",
		Parameters:  []*huma.Param{{Name: "token", In: "query", Description: "A source's token", Schema: &huma.Schema{Type: huma.TypeString}}},
	}, &huma.Schema{}, "200", schemaOf[webhookAnswer](s))
	describe(huma.Operation{Path: enqueueV1Path, Summary: "Take an event of PagerDuty's Events API v1", Security: []map[string][]string{{}}},
		schemaOf[enqueueV1Body](s), "200", schemaOf[enqueueAnswer](s))
	describe(huma.Operation{
		Path: opsgenieAlertsPath, Summary: "Create an alert as in Opsgenie's Alert API",
		Description: "Needs the token of an AlertSource, as GenieKey or as bearer. The routes below this one, and /v2/heartbeats/{name}/ping, follow Opsgenie's too.",
	}, schemaOf[opsgenieCreateBody](s), "202", schemaOf[opsgenieAccepted](s))
}
