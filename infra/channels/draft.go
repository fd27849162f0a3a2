package channels

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// A draft is what a service's sender is asked to send.
type draft struct {
	body   string
	params types.Params
	// amend, if set, puts into each request what shoutrrr has no setting for. Its
	// error keeps the request from being made.
	amend func(*http.Request) error
	// confirms, if set, says whether a 2xx answer means success.
	confirms func(answer []byte) bool
}

// setJSON sets fields of a request's JSON object to those of a JSON object.
func setJSON[T any](fields T) func(*http.Request) error {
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
func setForm(fields url.Values) func(*http.Request) error {
	return rewrite(func(body []byte) ([]byte, error) {
		form, err := url.ParseQuery(string(body))
		maps.Copy(form, fields)
		return []byte(form.Encode()), err
	})
}

func rewrite(change func([]byte) ([]byte, error)) func(*http.Request) error {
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
