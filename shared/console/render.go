package console

import (
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"rouse/shared/console/websecurity"
	"rouse/shared/diagram"
)

//go:embed templates static
var files embed.FS

// formTokenMark is what {{csrf}} writes. It is replaced with the request's token, so
// that templates need not pass that down. Escaping keeps users' text from ever forming
// it.
const formTokenMark = `<input type="hidden" name="csrf">`

// templates parses each page when it is first shown, so an idle server holds none.
type templates struct{ parsed sync.Map }

func (t *templates) render(name string, data any) (string, error) {
	page, ok := t.parsed.Load(name)
	if !ok {
		parsed, err := template.New(name+".html").Funcs(functions()).ParseFS(files, "templates/parts/*.html", "templates/"+name+".html")
		if err != nil {
			return "", err
		}
		page, _ = t.parsed.LoadOrStore(name, parsed)
	}
	var out strings.Builder
	err := page.(*template.Template).Execute(&out, data)
	return out.String(), err
}

// A layoutData is what surrounds a page.
type layoutData struct {
	Title      string
	User       string
	Navigation []navigationGroup
	Flash      flash
	Assets     string
	Content    template.HTML
}

// show answers with templates/NAME.html, whose dot is data, inside the layout.
func (req *request) show(title, name string, data any) error {
	return req.showAs(http.StatusOK, title, name, data)
}

// showAs is show with a status, for a form that comes back with its mistakes.
func (req *request) showAs(status int, title, name string, data any) error {
	content, err := req.console.templates.render(name, data)
	if err != nil {
		return err
	}
	layout := layoutData{Title: title, Flash: req.takeFlash(), Assets: req.console.assets().version, Content: template.HTML(content)}
	if req.secret != "" {
		layout.User, layout.Navigation = req.caller.Name, req.navigation()
	}
	page, err := req.console.templates.render("layout", layout)
	if err != nil {
		return err
	}
	req.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	req.w.WriteHeader(status)
	field := fmt.Sprintf(`<input type="hidden" name="csrf" value="%s">`, websecurity.FormToken(req.secret))
	_, _ = strings.NewReplacer(formTokenMark, field).WriteString(req.w, page) // It fails only if the client has gone.
	return nil
}

// draw answers with a diagram, for an img element to show.
func (req *request) draw(graph *diagram.Graph) error {
	websecurity.SetHeaders(req.w.Header(), websecurity.DrawingPolicy)
	req.w.Header().Set("Content-Type", "image/svg+xml")
	_, _ = req.w.Write([]byte(graph.Render(diagram.SVG))) // It fails only if the client has gone.
	return nil
}
