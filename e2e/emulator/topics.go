package emulator

import "net/url"

// createSubscriptions subscribes the functions that SAM's Events do not.
func (s *Stack) createSubscriptions() {
	s.t.Helper()
	for _, id := range s.Template.Resources("AWS::SNS::Subscription") {
		var subscription struct{ TopicArn, Protocol, Endpoint string }
		s.Template.Properties(id, &subscription)
		if subscription.Protocol == "lambda" {
			s.sns("Subscribe", url.Values{"TopicArn": {subscription.TopicArn}, "Protocol": {"lambda"}, "Endpoint": {subscription.Endpoint}})
		}
	}
}

// PublishAlarm does what an alarm does that has CloudWatchTopic among its actions.
func (s *Stack) PublishAlarm(message string) {
	s.t.Helper()
	s.sns("Publish", url.Values{"TopicArn": {s.outputs["CloudWatchTopic"]}, "Message": {message}})
}
