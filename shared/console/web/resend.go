package web

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"rouse/shared/console/websecurity"
)

// A sentForm is the form of this request, to be sent once more. It is the data of the template "sent-form".
type sentForm struct {
	Action string
	Values url.Values
}

// sentForm returns nil unless a form of this site has been read.
func (req *Request) sentForm() *sentForm {
	if len(req.HTTP.PostForm) == 0 {
		return nil
	}
	values := maps.Clone(req.HTTP.PostForm)
	values.Del("csrf")
	values.Del(formIDField)
	return &sentForm{req.HTTP.URL.RequestURI(), values}
}

// Typed returns the values that a person would not want to write again. Names that start with "password" stay hidden.
func (f *sentForm) Typed() (typed []string) {
	for _, name := range slices.Sorted(maps.Keys(f.Values)) {
		for _, value := range f.Values[name] {
			if strings.ContainsAny(strings.TrimSpace(value), " \n") && !strings.HasPrefix(name, "password") {
				typed = append(typed, value)
			}
		}
	}
	return typed
}

// SignInPath is that of the sign-in page that leads to next.
func SignInPath(next string) string {
	if next == "/" || next == "" {
		return "/signin"
	}
	return "/signin?next=" + url.QueryEscape(next)
}

// Referrer is the page that the request came from, or the first page.
func (req *Request) Referrer() string {
	from, err := url.Parse(req.HTTP.Referer())
	if err != nil {
		return "/"
	}
	return websecurity.LocalPath(from.RequestURI())
}

// askToSignIn comes back to the page afterwards. A form is kept, to be sent again.
func (req *Request) askToSignIn() error {
	if req.HTTP.Method != http.MethodPost {
		return req.Redirect(SignInPath(req.HTTP.URL.RequestURI()))
	}
	page := struct {
		SignIn string
		Form   *sentForm
	}{SignIn: SignInPath(req.Referrer())}
	// A browser says how long its form is. A stranger's body that does not is not waited for.
	if req.HTTP.ContentLength > 0 && req.readForm(maxPublicFormBytes) == nil {
		page.Form = req.sentForm()
	}
	return req.ShowAs(http.StatusForbidden, "Signed out", "signed-out", page)
}

// A Question is asked before something that cannot be undone.
type Question struct {
	// Title asks it, such as "Resolve 12 alerts?", and Lines say what would happen.
	Title string
	Lines []string
	// Button is the verb that goes on. Cancel is the page that the other button leads to.
	Button, Cancel string
	// Basis is what the person agrees to. If it has changed when they answer, they are asked again.
	Basis string
}

const confirmedField = "confirmed"

func (q Question) digest() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(q.Basis))) }

// Confirmed reports whether the POST is the answer to the question. If it is not, the handler returns Ask.
func (req *Request) Confirmed(q Question) bool {
	return req.HTTP.PostForm.Get(confirmedField) == q.digest()
}

// Ask shows the question. Its button sends this request's form again.
func (req *Request) Ask(q Question) error {
	page := struct {
		Question
		Changed bool
		Form    *sentForm
	}{q, req.HTTP.PostForm.Has(confirmedField), req.sentForm()}
	page.Cancel = websecurity.LocalPath(q.Cancel)
	page.Form.Values.Set(confirmedField, q.digest())
	return req.Show(q.Title, "confirm", page)
}
