package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"rouse/shared/promotion"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

// maxAnswerBytes is more than the largest preview.
const maxAnswerBytes = 8 << 20

// call posts a push or, given none, makes a GET.
func call[Answer any](ctx context.Context, client *http.Client, to promotion.Endpoint, path string, push *protocol.Push) (answer Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, promotion.CallTimeout)
	defer cancel()
	request, err := newRequest(ctx, to, path, push)
	if err != nil {
		return answer, &promotion.UnsentError{Reason: err.Error()}
	}
	response, err := client.Do(request)
	if err != nil {
		return answer, transportError(to, err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return answer, transportError(to, err)
	}
	// The server may echo the request's headers, and with them the token.
	content = []byte(text.Redact(string(content), []string{to.Token}))
	if response.StatusCode != http.StatusOK {
		return answer, statusError(to, response.StatusCode, content)
	}
	if err := json.Unmarshal(content, &answer); err != nil {
		return answer, notRouseError(to)
	}
	return answer, nil
}

func newRequest(ctx context.Context, to promotion.Endpoint, path string, push *protocol.Push) (*http.Request, error) {
	token := strings.TrimSpace(to.Token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the secret is not a token alone; set it to what rouse token create prints there")
	}
	method, body := http.MethodGet, new(bytes.Buffer)
	if push != nil {
		method = http.MethodPost
		if err := json.NewEncoder(body).Encode(push); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, to.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	return request, nil
}

// transportError describes a call that got no complete response.
func transportError(to promotion.Endpoint, err error) error {
	reason := text.Redact(err.Error(), []string{to.Token})
	network, failed := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted || failed && (network.Op == "dial" || network.Op == "proxyconnect"):
		return &promotion.UnsentError{Reason: reason}
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer in time", to.URL)
	}
	return errors.New(reason)
}

// statusError separates Rouse's own refusals, which are final, from failures that are
// worth a retry: an outage, a proxy's answer, or a token that is being replaced.
func statusError(to promotion.Endpoint, status int, content []byte) error {
	var problem protocol.Problem
	own := json.Unmarshal(content, &problem) == nil && problem.Status == status && problem.Detail != ""
	reason := fmt.Sprintf("%s answered %d %s", to.URL, status, http.StatusText(status))
	if own {
		reason += ": " + problem.Detail
	}
	switch {
	case status >= http.StatusInternalServerError, status < http.StatusMultipleChoices:
		return errors.New(reason)
	case status < http.StatusBadRequest:
		return &promotion.UnsentError{Reason: reason + "; redirects are not followed, so correct the url"}
	case !own, status == http.StatusUnauthorized, status == http.StatusTooManyRequests, status == http.StatusBadRequest:
		return &promotion.UnsentError{Reason: reason}
	}
	return &promotion.RefusedError{Reason: problem.Error()}
}
