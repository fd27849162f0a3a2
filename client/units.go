package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"rouse/shared/protocol"
)

// partnerTimeout keeps a partner that hangs from costing a session its lease.
const partnerTimeout = 10 * time.Second

// send tries each unit at most once. It leaves a unit that fails, but leaves one
// in STANDBY only for a unit that takes the call.
func send[Answer any](ctx context.Context, c *Client, r request) (answer Answer, err error) {
	var uncertain, standby, unreached error
	first := c.unit.Load()
	for _, unit := range c.unitsFrom(first) {
		answer, err = exchange[Answer](ctx, c, unit, r)
		switch {
		case errors.Is(err, context.Canceled):
			return answer, err
		case InStandby(err):
			standby = err
			continue
		case inDoubt(err):
			uncertain = err
		case undelivered(err):
			unreached = errors.Join(unreached, err)
		default:
			c.unit.CompareAndSwap(first, unit)
			return answer, err
		}
		c.unit.CompareAndSwap(unit, (unit+1)%int64(len(c.urls)))
		if ctx.Err() != nil || uncertain != nil && !r.idempotent {
			break
		}
	}
	return answer, cmp.Or(uncertain, standby, unreached)
}

// syncWithPartner looks for a unit that is ONLINE, and moves to it.
func (c *Client) syncWithPartner(ctx context.Context, path string, asked protocol.SyncRequest) (response protocol.Sync, found bool) {
	body, err := encode(asked)
	if err != nil {
		return response, false
	}
	current := c.unit.Load()
	for _, unit := range c.unitsFrom(current)[1:] {
		ctx, cancel := context.WithTimeout(ctx, partnerTimeout)
		response, err = exchange[protocol.Sync](ctx, c, unit, request{method: http.MethodPost, path: path, body: body})
		cancel()
		if err == nil && !response.Standby {
			c.unit.CompareAndSwap(current, unit)
			return response, true
		}
	}
	return response, false
}

func (c *Client) unitsFrom(first int64) []int64 {
	units := make([]int64, len(c.urls))
	for i := range units {
		units[i] = (first + int64(i)) % int64(len(units))
	}
	return units
}
