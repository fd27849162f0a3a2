package channels

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"rouse/infra/safehttp"
)

const maxAnswerBytes = 64 << 10

// A transport makes one request.
type transport func(*http.Request) (*http.Response, error)

// An exchange is the HTTP client of one post to one target. It checks the responses
// itself, as shoutrrr takes some failures for success and quotes the URL in others.
type exchange struct {
	do       transport
	redactor redactor
	// amend and status are those of the draft that is being sent.
	amend  amendment
	status statusReader

	// last is the last answer that came, and failure is the first failure.
	last    answer
	failure error
}

// errFailed is all that shoutrrr learns, so that it never sleeps and tries again.
var errFailed = errors.New("the request failed")

// Do sends the request, and returns only an answer that means success.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	if e.amend != nil {
		if err := e.amend(request); err != nil {
			return nil, err
		}
	}
	if err := e.send(request); err != nil {
		e.failure = cmp.Or(e.failure, err)
		return nil, errFailed
	}
	return &http.Response{StatusCode: e.last.status, Header: e.last.header, Body: io.NopCloser(bytes.NewReader(e.last.body))}, nil
}

func (e *exchange) send(request *http.Request) error {
	if err := checkAddress(request.URL); err != nil {
		return err
	}
	response, err := e.do(request)
	if err != nil {
		return connectionError(err)
	}
	defer response.Body.Close()
	// An answer that breaks off is judged by its status and by what came.
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	e.last = answer{status: response.StatusCode, header: response.Header, body: body, incomplete: err != nil}
	status := cmp.Or(apiStatus(e.last), e.last.status)
	if e.status != nil {
		status = cmp.Or(e.status(e.last), status)
	}
	if status/100 != 2 {
		return e.last.failure(status, e.redactor)
	}
	return nil
}

func checkAddress(address *url.URL) error {
	if address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return refusal("the URL names no host to reach over HTTP")
	}
	if _, err := strconv.ParseUint(cmp.Or(address.Port(), "0"), 10, 16); err != nil {
		return refusal("the URL's port is over 65535")
	}
	if err := safehttp.CheckHost(address.Hostname()); err != nil {
		return connectionError(err)
	}
	return nil
}
