package web

import (
	"bytes"
	"maps"
	"net/http"
	"time"

	"rouse/shared/api"
	"rouse/shared/engine/auth"
)

// formIDField tells one showing of a form from the next. {{csrf}} writes it.
const formIDField = "form-id"

// doubleClick is how long the repeat of a form is taken for an accident, and answered as the first was.
const doubleClick = 10 * time.Second

// FormID is the same for a form that is sent twice, and cannot be guessed. It is empty if a program sent the form.
func (req *Request) FormID() string { return req.HTTP.PostForm.Get(formIDField) }

// once handles a form, unless it has been sent before with the same values. Then it gives the answer of that time.
func (req *Request) once(handle Handler) error {
	if req.FormID() == "" {
		return handle(req)
	}
	// The second click of two makes the browser hang up on the first, which must still finish.
	ctx, cancel := api.OutliveClient(req.Ctx, 0)
	defer cancel()
	form := req.Secret + "\n" + req.HTTP.URL.RequestURI() + "\n" + req.HTTP.PostForm.Encode()
	answer, repeated, err := req.Engine.Auth.SubmitOnce(ctx, form, func() (auth.Answer, error) {
		held := &heldAnswer{header: req.Writer.Header().Clone(), status: http.StatusOK}
		first := *req
		first.Ctx, first.Writer = ctx, held
		err := handle(&first)
		refused := first.failed || held.status >= http.StatusBadRequest
		return auth.Answer{Status: held.status, Header: held.header, Body: held.Bytes(), Refused: refused}, err
	})
	if err != nil {
		return err
	}
	maps.Copy(req.Writer.Header(), answer.Header)
	if repeated && answer.Status == http.StatusSeeOther && time.Since(answer.At) > doubleClick {
		req.SetFlash(Flash{Tone: "warn", Text: "You had already sent that form, on " + req.Clock(answer.At) + ". It was not applied again."})
	}
	req.Writer.WriteHeader(answer.Status)
	_, _ = req.Writer.Write(answer.Body) // It fails only if the client has gone.
	return nil
}

// A heldAnswer is a response that is stored before it is sent.
type heldAnswer struct {
	bytes.Buffer
	header http.Header
	status int
}

func (a *heldAnswer) Header() http.Header { return a.header }

func (a *heldAnswer) WriteHeader(status int) { a.status = status }
