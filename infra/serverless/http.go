package serverless

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"

	"rouse/shared/api"
	"rouse/shared/console"
	"rouse/shared/metrics"
	"rouse/shared/protocol"
)

// AllRoutes is the route of the function that serves whatever no other does.
const AllRoutes = "/"

const maxAnswerBytes = 6 << 20

// Route returns the handler of one of the HTTP API's routes, such as
// "POST /v1/checks/results". It refuses the requests of any other.
func Route(route string) Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse] {
	own := http.NewServeMux()
	own.Handle(route, http.NotFoundHandler())
	return func(f *Function, ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		// The id is the gateway's word, which a caller cannot choose as it can a Host.
		f.config.PublicURL = strings.Replace(f.config.PublicURL, "{apiId}", event.RequestContext.APIID, 1)
		w := core.NewProxyResponseWriterV2()
		// As with net/http, a handler that writes nothing has answered 200.
		w.WriteHeader(http.StatusOK)
		switch r, err := requestOf(ctx, event); {
		case err != nil:
			refuse(w, http.StatusBadRequest, "the request is malformed: "+err.Error())
		case !matches(own, r):
			refuse(w, http.StatusNotFound, "this function serves only "+route)
		default:
			f.serveAPI(w, r)
		}
		return answerOf(w)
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

func (f *Function) serveAPI(w http.ResponseWriter, r *http.Request) {
	engine, err := f.open(r.Context())
	if err != nil {
		f.log.Error("cannot open the store", "error", err)
		refuse(w, http.StatusServiceUnavailable, "Rouse cannot open its store; the functions' log says why")
		return
	}
	if f.api == nil {
		f.api = api.Admit(console.New(console.Config{Engine: engine, Log: f.log, API: api.New(engine, metrics.New(engine.Health, engine.Intake), f.log)}))
	}
	f.api.ServeHTTP(w, r)
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(protocol.Problem{Title: http.StatusText(status), Status: status, Detail: detail})
}
