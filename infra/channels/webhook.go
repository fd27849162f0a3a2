package channels

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"rouse/shared/catalog/scheme"
	"rouse/shared/notify"
)

// chatEndpoints are the addresses that chats call webhooks. Some would show the
// body's text, with its mentions and without the link.
var chatEndpoints = map[string]string{
	"hooks.slack.com/services/":    "slack",
	"discord.com/api/webhooks/":    "discord",
	"discordapp.com/api/webhooks/": "discord",
	"chat.googleapis.com/":         "googlechat",
	"api.telegram.org/":            "telegram",
}

func postWebhook(exchange *exchange, address *url.URL, key []byte, post notify.Post) error {
	for endpoint, name := range chatEndpoints {
		if strings.HasPrefix(strings.ToLower(address.Hostname())+address.Path, endpoint) {
			known, _ := scheme.Lookup(name)
			return fmt.Errorf("that chat cannot read Rouse's own JSON; write the URL as %s", known.Form)
		}
	}
	if len(key) == 0 {
		return errors.New("the webhook has no key to sign with")
	}
	body, err := json.Marshal(post)
	if err != nil {
		return fmt.Errorf("writing the webhook's body: %w", err)
	}
	request, err := http.NewRequest(http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return errors.New("the URL is malformed")
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Rouse")
	request.Header.Set("Webhook-Id", post.ID)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", sign(key, post.ID, timestamp, body))
	response, err := exchange.send(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// sign follows Standard Webhooks.
func sign(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
