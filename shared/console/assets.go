package console

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"

	"rouse/shared/console/websecurity"
)

// assets holds the files of static/, joined by their extension.
type assets struct {
	content map[string][]byte
	version string
}

func bundleAssets() assets {
	a, sum := assets{content: map[string][]byte{}}, sha256.New()
	// Embedded files can always be read.
	names, _ := fs.Glob(files, "static/*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		served := "console" + path.Ext(name)
		a.content[served] = append(a.content[served], content...)
		sum.Write(content)
	}
	a.version = fmt.Sprintf("%.6x", sum.Sum(nil))
	return a
}

func (c *console) serveAsset(w http.ResponseWriter, r *http.Request) {
	a, name := c.assets(), r.PathValue("name")
	// The system's table of types differs from one host to the next.
	contentType, ok := map[string]string{
		"console.css": "text/css; charset=utf-8", "console.js": "text/javascript; charset=utf-8", "console.svg": "image/svg+xml",
	}[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	websecurity.SetHeaders(w.Header(), websecurity.PagePolicy)
	w.Header().Set("Content-Type", contentType)
	if r.URL.Query().Get("v") == a.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	_, _ = w.Write(a.content[name]) // It fails only if the client has gone.
}
