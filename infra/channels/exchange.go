package channels

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"rouse/infra/safehttp"
)

const maxAnswerBytes = 64 << 10

// An exchange is the HTTP client of one post. It checks the responses itself, as
// shoutrrr takes some failures for success and quotes the URL in others.
type exchange struct {
	do       func(*http.Request) (*http.Response, error)
	redactor redactor
	// amend and confirms are those of the draft that is being sent.
	amend    func(*http.Request) error
	confirms func(answer []byte) bool

	// status and answer are the last that came, and failure is the first.
	status  int
	answer  []byte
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
	response, err := e.send(request)
	if err != nil {
		e.failure = cmp.Or(e.failure, err)
		return nil, errFailed
	}
	return response, nil
}

func (e *exchange) send(request *http.Request) (*http.Response, error) {
	if request.URL.Hostname() == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, errors.New("the URL names no host to reach over HTTP")
	}
	if err := safehttp.CheckHost(request.URL.Hostname()); err != nil {
		return nil, err
	}
	response, err := e.do(request)
	if err != nil {
		return nil, connectionError(err)
	}
	defer response.Body.Close()
	// An answer that breaks off is judged by its status and by what came.
	e.answer, _ = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	e.status = response.StatusCode
	if e.status/100 != 2 || e.confirms != nil && !e.confirms(e.answer) {
		return nil, e.responseError()
	}
	response.Body = io.NopCloser(bytes.NewReader(e.answer))
	return response, nil
}

// responseError describes the last response. The status's name is Go's, not the server's.
func (e *exchange) responseError() error {
	said := strings.TrimSpace(fmt.Sprintf("the service answered %d %s", e.status, http.StatusText(e.status)))
	switch e.status / 100 {
	case 2:
		said += " but did not confirm the message"
	case 3:
		return errors.New(said + ", and redirects are not followed")
	}
	return errors.New(e.redactor.explain(said, reasonIn(e.answer)))
}
