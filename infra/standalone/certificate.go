package standalone

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// rereadEvery bounds the reads of files that handshakes can cause.
const rereadEvery = time.Second

// A certificate follows its two files, so that a renewal needs no restart.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mu       sync.Mutex
	current  *tls.Certificate
	chain    []byte
	key      []byte
	readAt   time.Time
	reported string
}

func loadCertificate(certFile, keyFile string, log *slog.Logger) (*certificate, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, log: log}
	return c, c.read()
}

// get keeps the last good pair while the files are half replaced or broken.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) < rereadEvery {
		return c.current, nil
	}
	err := c.read()
	if err == nil {
		c.reported = ""
	} else if err.Error() != c.reported {
		c.reported = err.Error()
		c.log.Warn("the certificate in use stays, since its files are unusable", "error", err)
	}
	return c.current, nil
}

func (c *certificate) read() error {
	c.readAt = time.Now()
	chain, chainErr := os.ReadFile(c.certFile)
	key, keyErr := os.ReadFile(c.keyFile)
	if err := errors.Join(chainErr, keyErr); err != nil {
		return err
	}
	if c.current != nil && bytes.Equal(chain, c.chain) && bytes.Equal(key, c.key) {
		return nil
	}
	bom := []byte("\ufeff")
	pair, err := tls.X509KeyPair(bytes.TrimPrefix(chain, bom), bytes.TrimPrefix(key, bom))
	if err != nil {
		return fmt.Errorf("%s and %s: %w", c.certFile, c.keyFile, err)
	}
	c.current, c.chain, c.key = &pair, chain, key
	if until := pair.Leaf.NotAfter; until.Before(c.readAt) {
		c.log.Warn("the certificate has expired, so clients will refuse it", "file", c.certFile, "expired", until)
	} else {
		c.log.Info("serving a certificate", "file", c.certFile, "expires", until)
	}
	return nil
}

// host is the name to put in links: the listener's if the certificate is valid
// for it, or else the first that it is valid for.
func (c *certificate) host(listening string) string {
	leaf := c.current.Leaf
	if leaf.VerifyHostname(listening) == nil {
		return listening
	}
	for _, name := range leaf.DNSNames {
		if name != "" && name[0] != '*' {
			return name
		}
	}
	return listening
}
