package serverless

import (
	"context"
	"encoding/json"
	"errors"

	"rouse/shared/engine/intake"

	"github.com/aws/aws-lambda-go/events"

	"rouse/infra/ses"
	"rouse/shared/access"
	"rouse/shared/alertevent"
	"rouse/shared/inbound"
)

// An alarmIntake names the AlertSource of CloudWatch's alarms, and the topic that
// they notify. Both are empty unless the stack takes alarms.
type alarmIntake struct{ source, topic string }

// Events takes what SNS and EventBridge deliver, and answers with the number of
// bounces and alarms that it took. After an error Lambda delivers the event again.
func (f *Function) Events(ctx context.Context, event json.RawMessage) (taken int, err error) {
	var envelope struct {
		events.SNSEvent
		Source string `json:"source"`
	}
	if err := json.Unmarshal(event, &envelope); err != nil {
		return 0, err
	}
	e, err := f.open(ctx)
	if err != nil {
		return 0, err
	}
	if envelope.Source == "aws.cloudwatch" {
		return f.takeAlarm(ctx, inbound.CloudWatchEvent, event, "EventBridge")
	}
	for _, record := range envelope.Records {
		if f.alarms.topic != "" && record.SNS.TopicArn == f.alarms.topic {
			alarms, failure := f.takeAlarm(ctx, inbound.CloudWatchMessage, []byte(record.SNS.Message), "SNS")
			taken, err = taken+alarms, errors.Join(err, failure)
		} else if bounce, ok := ses.ParseBounce(record.SNS.Message); ok {
			taken, err = taken+1, errors.Join(err, e.Delivery.Bounce(ctx, bounce.Alert, bounce.Delivery, bounce.Reason))
		}
	}
	return taken, err
}

// takeAlarm needs no token, because IAM has let only CloudWatch this far.
func (f *Function) takeAlarm(ctx context.Context, parse func([]byte) ([]alertevent.Event, error), body []byte, via string) (int, error) {
	if f.alarms.source == "" {
		return 0, errors.New("an alarm came, but the stack has no CloudWatchSource")
	}
	sender := access.Caller{Subject: access.Source(f.alarms.source)}
	changes, refusal := parse(body)
	if refusal != nil {
		// Delivering it again would not help.
		f.tally.Count(ctx, intake.RefusalKind{Sender: sender.Subject, Format: "cloudwatch", Cause: intake.BadBody}, via, refusal.Error())
	}
	return len(changes), f.engine.Intake.TakeEvents(ctx, sender, changes)
}
