package web

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"rouse/shared/console/websecurity"
	"rouse/shared/diagram"
)

// formTokenMark is what {{csrf}} writes. It is replaced with the request's token, so
// that templates need not pass that down. Escaping keeps users' text from ever forming
// it.
const formTokenMark = `<input type="hidden" name="csrf">`

// templates parses a page when it is first shown in a time zone, so an idle server holds none.
type templates struct {
	files  fs.FS
	parsed *lru.Cache[templateKey, *template.Template]
}

type templateKey struct {
	name string
	zone *time.Location
}

const maxParsedTemplates = 200

func newTemplates(files fs.FS) templates {
	parsed, _ := lru.New[templateKey, *template.Template](maxParsedTemplates) // It fails only for a size below 1.
	return templates{files, parsed}
}

func (t templates) render(name string, zone *time.Location, data any) (string, error) {
	page, ok := t.parsed.Get(templateKey{name, zone})
	if !ok {
		var err error
		page, err = template.New(name+".html").Funcs(functions(zone)).ParseFS(t.files, "templates/parts/*.html", "templates/*/"+name+".html")
		if err != nil {
			return "", err
		}
		t.parsed.Add(templateKey{name, zone}, page)
	}
	var out strings.Builder
	err := page.Execute(&out, data)
	return out.String(), err
}

// A layoutData is what surrounds a page.
type layoutData struct {
	Title      string
	User       string
	Navigation []navigationGroup
	Flash      Flash
	Assets     string
	Content    template.HTML
	Now        time.Time
	// RefreshSeconds is 0 for a page that only says how old it is.
	RefreshSeconds float64
	// Reloadable says that the page's address shows it again, as that of a form's answer does not.
	Reloadable bool
	ZoneCookie string
}

// Show answers with the template NAME.html, whose dot is data, inside the layout.
func (req *Request) Show(title, name string, data any) error {
	return req.ShowAs(http.StatusOK, title, name, data)
}

// ShowAs is Show with a status, for a form that comes back with its mistakes.
func (req *Request) ShowAs(status int, title, name string, data any) error {
	content, err := req.site.templates.render(name, req.Zone, data)
	if err != nil {
		return err
	}
	layout := layoutData{
		Title: title, Flash: req.takeFlash(), Assets: req.site.assets().version, Content: template.HTML(content),
		Now: req.Now(), Reloadable: req.HTTP.Method != http.MethodPost, ZoneCookie: req.Cookies.Name(zoneCookie),
	}
	if layout.Reloadable && status == http.StatusOK {
		layout.RefreshSeconds = req.refreshEvery.Seconds()
	}
	if req.Secret != "" {
		layout.User, layout.Navigation = req.Caller.Name, req.navigation()
	}
	page, err := req.site.templates.render("layout", req.Zone, layout)
	if err != nil {
		return err
	}
	req.Writer.Header().Set("Content-Type", "text/html; charset=utf-8")
	req.Writer.WriteHeader(status)
	fields := fmt.Sprintf(`<input type="hidden" name="csrf" value="%s"><input type="hidden" name="%s" value="%s">`,
		websecurity.FormToken(req.Secret), formIDField, rand.Text())
	_, _ = strings.NewReplacer(formTokenMark, fields).WriteString(req.Writer, page) // It fails only if the client has gone.
	return nil
}

// Draw answers with a diagram, for an img element to show.
func (req *Request) Draw(graph *diagram.Graph) error {
	websecurity.SetHeaders(req.Writer.Header(), websecurity.DrawingPolicy)
	req.Writer.Header().Set("Content-Type", "image/svg+xml")
	_, _ = req.Writer.Write([]byte(graph.Render(diagram.SVG))) // It fails only if the client has gone.
	return nil
}
