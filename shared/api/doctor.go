package api

import (
	"context"
	"io"
	"net/http"
	"slices"

	"rouse/shared/access"
	"rouse/shared/notify"
	"rouse/shared/protocol"
)

func (s *server) doctorRoutes() {
	route(s, http.MethodPost, "/v1/doctor", "Ask whether a page would arrive",
		func(ctx context.Context, caller access.Caller, in *body[protocol.DoctorRequest]) (protocol.Diagnosis, error) {
			return viewed(diagnosisView)(s.engine.Health.Doctor(ctx, caller, in.Body.TestMail))
		})
}

func diagnosisView(findings []notify.Finding) protocol.Diagnosis {
	return protocol.Diagnosis{
		OK: !slices.ContainsFunc(findings, func(f notify.Finding) bool { return f.Verdict == notify.Failing }),
		Findings: mapped(findings, func(f notify.Finding) protocol.Finding {
			return protocol.Finding{Subject: f.Subject, Verdict: string(f.Verdict), Detail: f.Detail}
		}),
	}
}

func (s *server) health(w http.ResponseWriter, r *http.Request) {
	if err := s.engine.Health.Ready(r.Context()); err != nil {
		writeProblem(w, s.problem(r.Context(), err))
		return
	}
	_, _ = io.WriteString(w, "ok\n") // The caller has gone.
}
