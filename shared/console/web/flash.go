package web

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

// A Flash is a message for the next page. Its Tone is good, warn or bad.
type Flash struct{ Tone, Text string }

// SetFlash leaves a message for the next page.
func (req *Request) SetFlash(f Flash) {
	encoded := base64.RawURLEncoding.EncodeToString([]byte(text.Cut(f.Text, maxFlashBytes)))
	req.Cookies.Set(req.Writer, flashCookie, f.Tone+"."+encoded, time.Minute)
}

func (req *Request) takeFlash() Flash {
	tone, encoded, found := strings.Cut(req.Cookies.Get(req.HTTP, flashCookie), ".")
	// A page that refreshes itself must not take the message of another.
	if !found || req.HTTP.Header.Get("Rouse-Refresh") != "" {
		return Flash{}
	}
	req.Cookies.Clear(req.Writer, flashCookie)
	message, _ := base64.RawURLEncoding.DecodeString(encoded)
	return Flash{Tone: tone, Text: string(message)}
}
