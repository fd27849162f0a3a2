package web

import (
	"errors"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"rouse/shared/api"
	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// A Refusal is an error as people are shown it. It is the data of the template "refusal".
type Refusal struct {
	Status int
	Lines  []string
}

// Explain turns an error into the text that a page shows. An error that is not a
// Refusal goes to the log.
func (req *Request) Explain(err error) *Refusal {
	if refused, ok := errors.AsType[*fault.Error](err); ok {
		status := api.StatusOf(refused.Code)
		if status == http.StatusUnauthorized {
			// Status 401 requires a WWW-Authenticate challenge, which a page does not have.
			status = http.StatusForbidden
		}
		return &Refusal{Status: status, Lines: strings.Split(Sentence(refused.Message), "\n")}
	}
	if large, over := errors.AsType[*http.MaxBytesError](err); over {
		limit := "4 MiB"
		if large.Limit == maxPublicFormBytes {
			limit = "32 KiB"
		}
		return &Refusal{Status: http.StatusRequestEntityTooLarge, Lines: []string{"The form is over the limit of " + limit + "."}}
	}
	if errors.Is(err, api.ErrBusy) {
		return &Refusal{Status: http.StatusServiceUnavailable, Lines: []string{Sentence(api.ErrBusy.Error())}}
	}
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		r := &Refusal{Status: http.StatusUnprocessableEntity, Lines: []string{"Nothing was changed."}}
		for _, mistake := range mistakes {
			r.Lines = append(r.Lines, mistake.Text())
		}
		return r
	}
	if req.Ctx.Err() == nil {
		req.site.Log.Error("a page failed", "route", req.HTTP.Pattern, "error", err)
	}
	return &Refusal{Status: http.StatusServiceUnavailable, Lines: []string{"Rouse could not do that just now. Try again, and see its log."}}
}

// Sentence gives a message a capital, and a full stop unless it is a question.
func Sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	if !strings.HasSuffix(message, ".") && !strings.HasSuffix(message, "?") {
		message += "."
	}
	return string(unicode.ToUpper(first)) + message[size:]
}

func (req *Request) showError(err error) {
	refused := req.Explain(err)
	title := "That did not work"
	switch refused.Status {
	case http.StatusNotFound:
		title = "Not found"
	case http.StatusForbidden:
		title = "Not allowed"
	}
	page := struct {
		Title   string
		Refusal *Refusal
		Form    *sentForm
	}{title, refused, req.sentForm()}
	if err := req.ShowAs(refused.Status, title, "error", page); err != nil {
		http.Error(req.Writer, strings.Join(refused.Lines, "\n"), refused.Status)
	}
}
