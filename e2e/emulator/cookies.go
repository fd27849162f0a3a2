package emulator

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// runtimeAPI returns where a function finds Lambda's runtime API. Payload 2.0 has
// cookies in a field of their own, both ways, and kumo's gateway knows only
// headers; so the function behind the console reaches it through a translator.
func (s *Stack) runtimeAPI(function string) string {
	if function != API {
		return string(s.kumo)
	}
	toKumo := s.kumo.forward()
	toKumo.ModifyResponse = func(r *http.Response) (err error) {
		if strings.HasSuffix(r.Request.URL.Path, "/invocation/next") {
			r.Header.Del("Content-Length")
			r.Body, r.ContentLength, err = rewritten(r.Body, cookiesFromHeader)
		}
		return err
	}
	return serve(s.t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/response") {
			var err error
			r.Body, r.ContentLength, err = rewritten(r.Body, cookiesToHeader)
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			r.TransferEncoding, r.Trailer = nil, nil
		}
		toKumo.ServeHTTP(w, r)
	}))
}

// rewritten changes a body that is a JSON object, and leaves any other as it is.
func rewritten(body io.ReadCloser, change func(object)) (io.ReadCloser, int64, error) {
	defer body.Close()
	content, err := io.ReadAll(body)
	var payload object
	isObject := err == nil && json.Unmarshal(content, &payload) == nil && payload != nil
	if isObject {
		change(payload)
		content, err = json.Marshal(payload)
	}
	return io.NopCloser(bytes.NewReader(content)), int64(len(content)), err
}

func cookiesFromHeader(event object) {
	headers, _ := event["headers"].(map[string]any)
	if cookies, ok := headers["Cookie"].(string); ok {
		event["cookies"] = strings.Split(cookies, "; ")
		delete(headers, "Cookie")
	}
}

func cookiesToHeader(answer object) {
	if cookies := answer["cookies"]; cookies != nil {
		answer["multiValueHeaders"] = object{"Set-Cookie": cookies}
	}
}
