package api

import (
	"encoding/json"
	"fmt"
	"net/http"

	"rouse/shared/access"
	"rouse/shared/alertevent"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/engine/intake"
	"rouse/shared/fault"
	"rouse/shared/inbound"
)

const (
	// maxWebhookBytes holds 25,000 of Grafana's alerts, which are the longest.
	maxWebhookBytes = 64 << 20
	// maxEventValues bounds the memory of a body of tiny values.
	maxEventValues = 3_000_000
)

// The formats by which refusals are counted.
const (
	formatAlertmanager = "alertmanager"
	formatGrafana      = "grafana"
	formatCloudWatch   = "cloudwatch"
	formatPagerDuty    = "pagerduty"
	formatOpsgenie     = "opsgenie"
	formatJSON         = "json"
	formatPing         = "ping"
	formatAPI          = "api"
	formatUnknown      = "unknown"
)

// formatAt returns the format that is taken at a path.
func formatAt(path string) string {
	switch path {
	case webhooksPath + formatAlertmanager:
		return formatAlertmanager
	case webhooksPath + formatGrafana:
		return formatGrafana
	case webhooksPath + formatCloudWatch:
		return formatCloudWatch
	case webhooksPath + formatJSON:
		return formatJSON
	case opsgenieAlertsPath:
		return formatOpsgenie
	case enqueuePath, enqueueV1Path:
		return formatPagerDuty
	case raisePath:
		return formatAPI
	}
	return formatUnknown
}

// inboundRoutes take other products' formats. They authenticate their senders themselves.
type inboundRoutes struct {
	*server
	heartbeats *heartbeats.Service
}

type webhookParser func([]byte) (inbound.Webhook, error)

type webhookAnswer struct {
	Events int `json:"events" doc:"How many events the body held"`
}

func (in inboundRoutes) register() {
	in.mux.HandleFunc("POST "+enqueuePath, in.enqueue)
	in.mux.HandleFunc("POST "+enqueueV1Path, in.enqueueV1)
	in.mux.HandleFunc("POST "+webhooksPath+formatJSON, in.mappedWebhook)
	in.mux.HandleFunc("PUT "+webhooksPath+formatJSON, in.mappedWebhook)
	in.registerOpsgenie()
	in.webhookRoute(http.MethodPost, formatAlertmanager, inbound.Alertmanager)
	in.webhookRoute(http.MethodPost, formatGrafana, inbound.Grafana)
	in.webhookRoute(http.MethodPut, formatGrafana, inbound.Grafana)
	in.webhookRoute(http.MethodPost, formatCloudWatch, inbound.CloudWatch)
	// The handler refuses other methods, once it knows the sender.
	for _, method := range []string{"GET ", "POST ", ""} {
		for _, path := range []string{heartbeats.PingPath, heartbeats.GatewayPingPath} {
			in.mux.HandleFunc(method+path+"{key}", in.ping)
			in.mux.HandleFunc(method+path+"{key}/{signal...}", in.ping)
		}
	}
	in.describeInbound()
	in.describeMoreInbound()
}

func (in inboundRoutes) webhookRoute(method, format string, parse webhookParser) {
	in.mux.HandleFunc(method+" "+webhooksPath+format, func(w http.ResponseWriter, r *http.Request) {
		sub := in.newSubmission(w, r, format)
		taken, err := sub.takeWebhook(parse)
		if err != nil {
			writeProblem(w, sub.refuse(err))
			return
		}
		writeJSON(w, http.StatusOK, webhookAnswer{taken})
	})
}

func (sub *submission) takeWebhook(parse webhookParser) (taken int, err error) {
	err = sub.needSource(webhookToken(sub.r), "send a source's token as bearer, or as the password of basic authentication")
	if err != nil {
		return 0, err
	}
	problem := sub.readJSON(sub.r.Body, maxWebhookBytes, maxEventValues)
	if problem != nil {
		return 0, problem
	}
	webhook, err := parse(sub.body)
	if err != nil {
		return 0, err
	}
	if err := sub.take(webhook.Events...); err != nil {
		return 0, err
	}
	if webhook.LeftOut > 0 {
		sub.count(intake.Truncated, fmt.Sprintf("the sender left %d alerts out of a webhook because of its max_alerts; have it send smaller groups", webhook.LeftOut))
	}
	return len(webhook.Events), nil
}

// needSource identifies the sender, and refuses any but a source.
func (sub *submission) needSource(secret, howToSend string) error {
	switch {
	case secret == "":
		return fault.New(fault.Unauthenticated, "%s", howToSend)
	case !isToken(secret):
		return fault.New(fault.Unauthenticated, "the token is not one of Rouse's, which are 32 characters of 0-9 and a-f, nor a key that it could have adopted")
	}
	err := sub.identify(secret)
	if fault.Is(err, fault.Unauthenticated) {
		// By its id, the audit trail tells whose it was.
		return fault.New(fault.Unauthenticated, "%v (its id is %s)", err, access.TokenID(secret))
	}
	if err != nil {
		return err
	}
	return intake.NeedSource(sub.caller)
}

// take goes on if the sender tires of waiting, since it may not send the events again.
func (sub *submission) take(events ...alertevent.Event) error {
	ctx, cancel := OutliveClient(sub.r.Context(), 0)
	defer cancel()
	if err := sub.intake.TakeEvents(ctx, sub.caller, events); err != nil {
		return err
	}
	sub.intake.Tally.Save(ctx)
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The caller has gone.
}
