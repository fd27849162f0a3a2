package console

import (
	"encoding/base64"
	"strings"
	"time"

	"rouse/shared/text"
)

const (
	flashCookie = "flash"

	maxFlashBytes = 1500
)

// A flash is a message for the next page. Its Tone is good or bad.
type flash struct{ Tone, Text string }

func (req *request) setFlash(f flash) {
	encoded := base64.RawURLEncoding.EncodeToString([]byte(text.Cut(f.Text, maxFlashBytes)))
	req.console.cookies.Set(req.w, flashCookie, f.Tone+"."+encoded, time.Minute)
}

func (req *request) takeFlash() flash {
	tone, encoded, found := strings.Cut(req.console.cookies.Get(req.r, flashCookie), ".")
	// A page that refreshes itself must not take the message of another.
	if !found || req.r.Header.Get("Rouse-Refresh") != "" {
		return flash{}
	}
	req.console.cookies.Clear(req.w, flashCookie)
	message, _ := base64.RawURLEncoding.DecodeString(encoded)
	return flash{Tone: tone, Text: string(message)}
}
