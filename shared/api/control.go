package api

import (
	"context"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/sessions"
	"rouse/shared/protocol"
)

type controlRoutes struct {
	sessions  *sessions.Service
	processes *processes.Service
	audit     *audit.Service
}

func (h controlRoutes) register(s *server) {
	route(s, http.MethodGet, "/v1/engine", "Read the state of the engine",
		func(ctx context.Context, caller access.Caller, _ *nothing) (protocol.Engine, error) {
			return viewed(engineView)(h.sessions.Status(ctx, caller))
		})
	route(s, http.MethodPost, "/v1/engine/standby", "Put the engine in STANDBY",
		func(ctx context.Context, caller access.Caller, in *body[protocol.UnitRequest]) (protocol.Engine, error) {
			return viewed(engineView)(h.sessions.Standby(ctx, caller, in.Body.Unit))
		})
	route(s, http.MethodPost, "/v1/engine/online", "Put a unit ONLINE",
		func(ctx context.Context, caller access.Caller, in *body[protocol.UnitRequest]) (protocol.Engine, error) {
			return viewed(engineView)(h.sessions.Online(ctx, caller, in.Body.Unit))
		})
	route(s, http.MethodGet, "/v1/queues", "List queues",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.Queue], error) {
			page, err := h.processes.Queues(ctx, caller, in.selected())
			return pageOf(page, queueView), err
		})
	route(s, http.MethodPost, "/v1/queues/{name}/hold", "Hold a queue",
		func(ctx context.Context, caller access.Caller, in *byName) (protocol.Queue, error) {
			return viewed(queueView)(h.processes.HoldQueue(ctx, caller, in.Name, true))
		})
	route(s, http.MethodPost, "/v1/queues/{name}/release", "Release a queue",
		func(ctx context.Context, caller access.Caller, in *byName) (protocol.Queue, error) {
			return viewed(queueView)(h.processes.HoldQueue(ctx, caller, in.Name, false))
		})
	route(s, http.MethodGet, "/v1/audit", "List the audit trail",
		func(ctx context.Context, caller access.Caller, in *Paging) (protocol.Page[protocol.AuditEntry], error) {
			page, err := h.audit.List(ctx, caller, in.selected())
			return pageOf(page, func(e *audit.Entry) protocol.AuditEntry {
				return protocol.AuditEntry{At: e.At, By: e.By, Action: string(e.Action), Object: e.Object, Detail: e.Detail}
			}), err
		})
}

func engineView(status sessions.Status) protocol.Engine {
	stateOf := func(unit string) string {
		if unit == status.Online {
			return protocol.Online
		}
		return protocol.Standby
	}
	return protocol.Engine{
		Unit: status.Unit, State: stateOf(status.Unit), Online: status.Online,
		Units: mapped(status.Units, func(u sessions.Unit) protocol.Unit {
			return protocol.Unit{Name: u.Name, State: stateOf(u.Name), LastSweepAt: u.LastSweepAt}
		}),
	}
}

func queueView(q *processes.Queue) protocol.Queue {
	return protocol.Queue{Name: q.Name, Held: q.Held, Open: q.Open}
}
