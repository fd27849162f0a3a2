package console_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"rouse/infra/sqlite"
	"rouse/infra/timer"
	"rouse/shared/console"
	"rouse/shared/engine"
	"rouse/shared/notify"
	"rouse/shared/profile"
)

// A handset keeps the code of the last text.
type handset struct {
	notify.Phone
	code string
}

func (h *handset) Text(_ context.Context, _ notify.PhoneAccount, text notify.Text) error {
	h.code, _, _ = strings.Cut(text.Body, " ")
	return nil
}

func TestANumberIsInForceOnlyAfterItsCode(t *testing.T) {
	onSite(t, team, func(s *site) {
		sure(s.engine.Secrets.Set(s.ctx, s.admin, "twilio", "0123456789abcdef0123456789abcdef"))(s)
		s.Define(`{kind: PhoneProvider, name: twilio, accountSid: AC0123456789abcdef0123456789abcdef, from: "+15005550006", secret: twilio}`)
		records, log, phone := sure(sqlite.Open(s.path))(s), slog.New(slog.DiscardHandler), &handset{}
		defer records.Close()
		withPhone := engine.New(engine.Config{Store: records, Phone: phone, Alarm: timer.New(records, log), Log: log, PublicURL: publicURL, LongRunning: true})
		s.handler = console.New(console.Config{Engine: withPhone, Log: log, API: http.NotFoundHandler()})

		me := s.SignIn("duty").Get("/me")
		me.Press("Send a code", url.Values{"phone": {"0770"}}).Expect("The number")
		waiting := me.Press("Send a code", url.Values{"phone": {"+44 7700 900123"}}).Expect("A code was sent to +447700900123.").ExpectNo("+447700900123 is in force")
		s.Pass(profile.CodeLasts + time.Second)
		late := waiting.Press("Confirm the number", url.Values{"code": {phone.code}}).Expect("That code no longer works").ExpectNo("rouse profile")

		waiting = late.Press("Send a code", url.Values{"phone": {"+44 7700 900123"}})
		wrong := "000000"
		if phone.code == wrong {
			wrong = "111111"
		}
		waiting.Press("Confirm the number", url.Values{"code": {wrong}}).Expect("you may try 4 more times").
			Press("Confirm the number", url.Values{"code": {phone.code}}).Expect("+447700900123 is in force", "Call After 1m").
			Follow("Change").Press("Save", url.Values{"notify.1.by": {"email"}}).Expect("No step texts or calls duty").
			Press("Remove my own number…", nil).Press("Remove", nil).Expect("Removed your own number.").ExpectNo("+447700900123")
	})
}
