package program

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"rouse/e2e/internal/testutil"
)

// StartDemo runs the demo with nothing but a shell on its PATH, and with the
// settings of an installation that it must leave alone.
func StartDemo(t *testing.T) (demo *Process, tempDir string) {
	t.Helper()
	installation := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the demo called the real installation: %s %s", r.Method, r.URL)
	}))
	t.Cleanup(installation.Close)
	bin, tempDir := t.TempDir(), filepath.Join(t.TempDir(), "it's a $folder")
	testutil.Must(t, os.Symlink("/bin/sh", filepath.Join(bin, "sh")))
	testutil.Must(t, os.Mkdir(tempDir, 0o700))
	env := append(Credentials(installation.URL, "real"), "ROUSE_SMTP=smtp://"+installation.Listener.Addr().String(), "PATH="+bin, "TMPDIR="+tempDir)
	return Background(t, Command(Path, env, "demo", "--listen", "127.0.0.1:0")), tempDir
}
