package web

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"

	"rouse/shared/console/websecurity"
)

// assets holds the files of static/. The style sheets are joined as console.css, and the scripts as console.js.
type assets struct {
	content map[string][]byte
	version string
}

func bundleAssets(files fs.FS) assets {
	a, sum := assets{content: map[string][]byte{}}, sha256.New()
	// Embedded files can always be read.
	names, _ := fs.Glob(files, "static/*")
	for _, name := range names {
		content, _ := fs.ReadFile(files, name)
		served := path.Base(name)
		if extension := path.Ext(name); extension == ".css" || extension == ".js" {
			served = "console" + extension
		}
		a.content[served] = append(a.content[served], content...)
		sum.Write(content)
	}
	a.version = fmt.Sprintf("%.6x", sum.Sum(nil))
	return a
}

func (site *Site) serveAsset(w http.ResponseWriter, r *http.Request) {
	a, name := site.assets(), r.PathValue("name")
	content, ok := a.content[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	websecurity.SetHeaders(w.Header(), websecurity.PagePolicy)
	// The system's table of types differs from one host to the next.
	w.Header().Set("Content-Type", map[string]string{
		".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
		".png": "image/png", ".webmanifest": "application/manifest+json",
	}[path.Ext(name)])
	if r.URL.Query().Get("v") == a.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	_, _ = w.Write(content) // It fails only if the client has gone.
}
