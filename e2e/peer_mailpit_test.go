//go:build peers

package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// withMailpit is a binary whose mail goes to Mailpit, and is read back as
// Mailpit understood it.
type withMailpit struct {
	*binary
	api string
}

func (m withMailpit) Mails() ([]mail, error) {
	list, err := getJSON[struct{ Messages []struct{ ID string } }](m.api + "/messages")
	if err != nil {
		return nil, err
	}
	var mails []mail
	for _, listed := range slices.Backward(list.Messages) {
		message, err := getJSON[struct {
			To                  []struct{ Address string }
			Subject, Text, HTML string
		}](m.api + "/message/" + listed.ID)
		if err != nil {
			return nil, err
		}
		for _, to := range message.To {
			mails = append(mails, mail{To: to.Address, Subject: message.Subject, Text: message.Text, HTML: message.HTML})
		}
	}
	return mails, nil
}

func getJSON[Answer any](url string) (answer Answer, err error) {
	response, err := http.Get(url)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}

// peer returns the path of a program that the test cannot do without.
func peer(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	return path
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestPeerMailpitReceivesThePageOfAFailedRepair(t *testing.T) {
	t.Parallel()
	web, smtp := freeAddress(t), freeAddress(t)
	background(t, command(peer(t, "mailpit"), nil, "--listen", web, "--smtp", smtp,
		"--database", filepath.Join(t.TempDir(), "mail.db"), "--disable-version-check", "--smtp-disable-rdns"))
	on := withMailpit{binary: ownBinary(t), api: "http://" + web + "/api/v1"}
	await(t, "Mailpit to start", func() bool {
		_, err := on.Mails()
		return err == nil
	})
	must(t, on.engine.stop(syscall.SIGTERM))
	on.smtp = "smtp://" + smtp
	must(t, on.serve())

	s := newFixture(t, on)
	s.toy.breakPermanently()
	s.watch(restarting)
	page := s.awaitMail("duty", "")
	link := linkIn(t, page)
	wantText(t, "the text", page.Text, "no workers are left", "the disk is full")
	wantText(t, "the HTML", page.HTML, "the disk is full", link)
	open(t, http.MethodPost, link)
	s.awaitCheckAlert("ACKNOWLEDGED")
	s.toy.down.Store(false)
	s.awaitMail("duty", "RESOLVED")

	s.apply(oneStage)
	s.raise("Störung: 磁盘\nBcc: other@example.com")
	s.awaitMail("duty", "Störung: 磁盘 Bcc: other@example.com")
}
