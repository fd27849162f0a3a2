package e2e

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
)

// writeCertificate makes a self-signed one for loopback, and returns who trusts it.
func writeCertificate(t *testing.T, certFile, keyFile string) *tls.Config {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	must(t, os.WriteFile(certFile, chain, 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(chain)
	return trust
}

func TestServeSpeaksTLSAndTakesUpARenewal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cert, key, nextKey := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"), filepath.Join(dir, "next.pem")
	first := writeCertificate(t, cert, key)
	b, err := newBinary(dir)
	must(t, err)
	defer b.server.Close()
	for flags, cause := range map[string]string{
		"--tls-cert " + cert:                           "go together",
		"--tls-cert= --tls-key=":                       "is empty",
		"--tls-cert " + key + " --tls-key " + cert:     "switched",
		"--tls-cert " + cert + " --tls-key " + nextKey: "next.pem",
	} {
		_, err := runCLI("", "", "", append(b.serveArgs(), strings.Fields(flags)...)...)
		if exitStatus(err) != 2 || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s ended with %v", flags, err)
		}
	}

	engine := background(t, command(rouse, nil, append(b.serveArgs(), "--tls-cert", cert, "--tls-key", key)...))
	address, err := engine.expect(`serving at https://(\S+)\n`)
	must(t, err)
	token, err := os.ReadFile(filepath.Join(b.dataDir, "admin.token"))
	must(t, err)
	env := append(credentials("https://"+address, strings.TrimSpace(string(token))), "SSL_CERT_FILE="+cert)
	must(t, command(rouse, env, "apply", "-f", "../examples/three-stage.yaml").Run())
	must(t, command(rouse, env, "raise", "Ops", "disk full").Run())
	var mails []mail
	await(t, "the page", func() bool {
		mails, err = b.Mails()
		return len(mails) > 0
	})
	wantText(t, "the link", linkIn(t, mails[0]), "https://"+address+"/a/")

	accepts := func(trust *tls.Config) bool {
		conn, err := tls.Dial("tcp", address, trust)
		return err == nil && conn.Close() == nil
	}
	second := writeCertificate(t, cert, nextKey)
	await(t, "the half-done renewal to be noticed", func() bool {
		if !accepts(first) {
			t.Fatal("a certificate without its key ended the old one")
		}
		return strings.Contains(engine.said(), "the certificate in use stays")
	})
	must(t, os.Rename(nextKey, key))
	await(t, "the renewed certificate", func() bool { return accepts(second) })
}
