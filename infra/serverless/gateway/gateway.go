// Package gateway serves the events of API Gateway with an http.Handler.
package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"

	"rouse/infra/serverless"
	"rouse/shared/api"
	"rouse/shared/engine"
	"rouse/shared/protocol"
)

const maxAnswerBytes = 6 << 20

// A Handler handles the gateway's events.
type Handler = serverless.Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse]

// AllRoutes serves every request with the handler that build returns. It calls build
// once, when the store has been opened.
func AllRoutes(f *serverless.Function, build func(*engine.Engine) http.Handler) Handler {
	return adapt(f, buildOnce(f, build))
}

// OneRoute is AllRoutes for a function that has one route, such as
// "POST /v1/checks/results". It refuses the requests of any other.
func OneRoute(f *serverless.Function, route string, build func(*engine.Engine) http.Handler) Handler {
	mux := http.NewServeMux()
	mux.Handle(route, buildOnce(f, build))
	return adapt(f, func(w http.ResponseWriter, r *http.Request) {
		if !matches(mux, r) {
			refuse(w, http.StatusNotFound, "this function serves only "+route)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func adapt(f *serverless.Function, serve http.HandlerFunc) Handler {
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		// The id comes from the gateway, so a caller cannot choose it as it can a Host.
		f.Config.PublicURL = strings.Replace(f.Config.PublicURL, "{apiId}", event.RequestContext.APIID, 1)
		w := core.NewProxyResponseWriterV2()
		// As with net/http, a handler that writes nothing has answered 200.
		w.WriteHeader(http.StatusOK)
		r, err := requestOf(ctx, event)
		if err != nil {
			refuse(w, http.StatusBadRequest, "the request is malformed: "+err.Error())
		} else {
			serve(w, r)
		}
		return answerOf(w)
	}
}

func buildOnce(f *serverless.Function, build func(*engine.Engine) http.Handler) http.HandlerFunc {
	var handler http.Handler
	return func(w http.ResponseWriter, r *http.Request) {
		e, err := f.Engine(r.Context())
		if err != nil {
			f.Log.Error("cannot open the store", "error", err)
			refuse(w, http.StatusServiceUnavailable, "Rouse cannot open its store; the functions' log says why")
			return
		}
		if handler == nil {
			handler = api.Admit(build(e))
		}
		handler.ServeHTTP(w, r)
	}
}

// answerOf says why an answer is more than Lambda carries, which the gateway would
// turn into a bare 500. Only reads and dry runs are that long.
func answerOf(w *core.ProxyResponseWriterV2) (events.APIGatewayV2HTTPResponse, error) {
	answer, err := w.GetProxyResponse()
	if err != nil || fits(answer) {
		return answer, err
	}
	w = core.NewProxyResponseWriterV2()
	refuse(w, http.StatusUnprocessableEntity, "the answer is over the 6 MB that Lambda carries; ask for a smaller page, or for a dry run of fewer definitions")
	return w.GetProxyResponse()
}

// fits measures the answer as it travels, inside JSON, where a byte takes up to six.
func fits(answer events.APIGatewayV2HTTPResponse) bool {
	if len(answer.Body) < maxAnswerBytes/8 {
		return true
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer) == nil && encoded.Len() <= maxAnswerBytes
}

func matches(routes *http.ServeMux, r *http.Request) bool {
	_, pattern := routes.Handler(r)
	return pattern != ""
}

func requestOf(ctx context.Context, event events.APIGatewayV2HTTPRequest) (*http.Request, error) {
	// The gateway has decoded the path, and the adapter would do so again.
	event.RawPath = (&url.URL{Path: event.RawPath}).EscapedPath()
	return new(core.RequestAccessorV2).EventToRequestWithContext(ctx, event)
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(protocol.Problem{Title: http.StatusText(status), Status: status, Detail: detail})
}
