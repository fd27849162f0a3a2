package channels

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"rouse/shared/catalog/scheme"
	"rouse/shared/notify"
)

// A webhookBody has a card if it may be going to Teams, which shows nothing else.
type webhookBody struct {
	notify.Post
	*teamsMessage
}

func postWebhook(client exchange, address *url.URL, key []byte, post notify.Post) error {
	if chat, ok := scheme.ChatAt(address); ok {
		return refusal("that chat cannot read Rouse's own JSON; write the URL as %s", chat.Form)
	}
	if !scheme.MayBeTeams(address) {
		client.status = ownStatus
		return sendSigned(client, address, key, webhookBody{Post: post})
	}
	// A flow of the user's own has the same kind of URL, so nothing is refused for it.
	client.status = func(a answer) int { return cmp.Or(teamsStatus(a), a.status) }
	return sendSigned(client, address, key, webhookBody{Post: post, teamsMessage: new(newTeamsMessage(newMessage(post, address)))})
}

func sendSigned(client exchange, address *url.URL, key []byte, post webhookBody) error {
	if len(key) == 0 {
		return errors.New("the webhook has no key to sign with")
	}
	body, err := json.Marshal(post)
	if err != nil {
		return fmt.Errorf("writing the webhook's body: %w", err)
	}
	request, err := http.NewRequest(http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return refusal("the URL is malformed")
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Rouse")
	request.Header.Set("Webhook-Id", post.ID)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", sign(key, post.ID, timestamp, body))
	return client.send(request)
}

// sign follows Standard Webhooks.
func sign(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
