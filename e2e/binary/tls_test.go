package binary

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// writeCertificate makes a self-signed one for loopback, and returns who trusts it.
func writeCertificate(t *testing.T, certFile, keyFile string) *tls.Config {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	testutil.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	testutil.Must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	testutil.Must(t, err)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	testutil.Must(t, os.WriteFile(certFile, chain, 0o600))
	testutil.Must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(chain)
	return trust
}

func TestServeSpeaksTLSAndTakesUpARenewal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cert, key, nextKey := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"), filepath.Join(dir, "next.pem")
	first := writeCertificate(t, cert, key)
	b := deploy.PrepareBinary(t)
	for flags, cause := range map[string]string{
		"--tls-cert " + cert:                           "go together",
		"--tls-cert= --tls-key=":                       "is empty",
		"--tls-cert " + key + " --tls-key " + cert:     "switched",
		"--tls-cert " + cert + " --tls-key " + nextKey: "next.pem",
	} {
		_, err := program.Run("", "", "", append(b.ServeArgs(), strings.Fields(flags)...)...)
		if program.ExitStatus(err) != 2 || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s ended with %v", flags, err)
		}
	}

	engine := program.Background(t, program.Command(program.Path, nil, append(b.ServeArgs(), "--tls-cert", cert, "--tls-key", key)...))
	address, err := engine.Expect(`serving at https://(\S+)\n`)
	testutil.Must(t, err)
	token, err := os.ReadFile(filepath.Join(b.DataDir, "admin.token"))
	testutil.Must(t, err)
	env := append(program.Credentials("https://"+address, strings.TrimSpace(string(token))), "SSL_CERT_FILE="+cert)
	testutil.Must(t, program.Command(program.Path, env, "apply", "-f", "../../examples/three-stage.yaml").Run())
	testutil.Must(t, program.Command(program.Path, env, "raise", "Ops", "disk full").Run())
	var mails []mailserver.Mail
	testutil.Await(t, "the page", func() bool {
		mails, err = b.Mails()
		return len(mails) > 0
	})
	testutil.WantText(t, "the link", fixture.LinkIn(t, mails[0]), "https://"+address+"/a/")

	accepts := func(trust *tls.Config) bool {
		conn, err := tls.Dial("tcp", address, trust)
		return err == nil && conn.Close() == nil
	}
	second := writeCertificate(t, cert, nextKey)
	testutil.Await(t, "the half-done renewal to be noticed", func() bool {
		if !accepts(first) {
			t.Fatal("a certificate without its key ended the old one")
		}
		return strings.Contains(engine.Output(), "the certificate in use stays")
	})
	testutil.Must(t, os.Rename(nextKey, key))
	testutil.Await(t, "the renewed certificate", func() bool { return accepts(second) })
}
