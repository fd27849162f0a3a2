package channels

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// A draft is what a service's sender is asked to send.
type draft struct {
	body   string
	params types.Params
	// amend, if set, is applied to each request.
	amend amendment
	// status is set if the service's HTTP status does not tell the outcome.
	status statusReader
	// targets points to the sender's list of chats, rooms or numbers, if it has one.
	targets *[]string
	// findTargets is set if the URL leaves it to the service to list them.
	findTargets func(*exchange) ([]string, error)
}

// An amendment puts into a request what shoutrrr has no setting for. Its error keeps
// the request from being made.
type amendment func(*http.Request) error

// inTurn makes one amendment of several.
func inTurn(amendments ...amendment) amendment {
	return func(request *http.Request) error {
		for _, amend := range amendments {
			if err := amend(request); err != nil {
				return err
			}
		}
		return nil
	}
}

// setQuery sets a parameter of a request's URL.
func setQuery(name, value string) amendment {
	return func(request *http.Request) error {
		query := request.URL.Query()
		query.Set(name, value)
		request.URL.RawQuery = query.Encode()
		return nil
	}
}

// underPath moves a request to a server that is installed under a sub-path.
func underPath(prefix string) amendment {
	return func(request *http.Request) error {
		request.URL.Path = strings.TrimSuffix(prefix, "/") + request.URL.Path
		return nil
	}
}

// setJSON sets fields of a request's JSON object to those of a JSON object.
func setJSON[T any](fields T) amendment {
	return rewrite(func(body []byte) ([]byte, error) {
		added, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		var object map[string]json.RawMessage
		for _, layer := range [][]byte{body, added} {
			if err := json.Unmarshal(layer, &object); err != nil {
				return nil, err
			}
		}
		return json.Marshal(object)
	})
}

// setForm sets fields of a request's form.
func setForm(fields url.Values) amendment {
	return rewrite(func(body []byte) ([]byte, error) {
		form, err := url.ParseQuery(string(body))
		maps.Copy(form, fields)
		return []byte(form.Encode()), err
	})
}

func rewrite(change func([]byte) ([]byte, error)) amendment {
	return func(request *http.Request) error {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return err
		}
		body, err = change(body)
		if err != nil {
			return err
		}
		request.ContentLength = int64(len(body))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, err = request.GetBody()
		return err
	}
}
