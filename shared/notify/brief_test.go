package notify_test

import (
	"strings"
	"testing"

	"rouse/shared/alert"
	"rouse/shared/notify"
)

func labelled(summary, labels string) *alert.Alert {
	a := &alert.Alert{}
	a.Summary, a.Labels = summary, map[string]string{}
	for label := range strings.FieldsSeq(labels) {
		name, value, _ := strings.Cut(label, "=")
		a.Labels[name] = value
	}
	return a
}

func TestIdentifyingLabels(t *testing.T) {
	long := strings.Repeat("x", 70)
	for _, c := range []struct{ name, summary, labels, want string }{
		{"none", "Host is down", "", ""},
		{"Prometheus", "Host is down", "alertname=Down severity=page team=db job=node instance=db7:9100", "instance=db7:9100, job=node"},
		{"in the headline", "db7:9100 is down.", "instance=db7:9100", ""},
		{"another host in the headline", "db10 and db1-old are down", "host=db1", "host=db1"},
		{"a short value", "Down for 1 minute", "shard=1", "shard=1"},
		{"late in the headline", strings.Repeat("very ", 50) + "db7", "host=db7", "host=db7"},
		{"said twice", "Down", "host=db7 instance=db7", "host=db7"},
		{"Kubernetes", "Crash loop", "instance=10.0.0.1:8080 namespace=shop pod=cart-5f uid=abc", "pod=cart-5f, instance=10.0.0.1:8080, namespace=shop"},
		{"CloudWatch", "Deep", "alarm=Deep account=111 region=eu-west-2 QueueName=jobs", "QueueName=jobs, region=eu-west-2, account=111"},
		{"Grafana", "Hot", "__alert_rule_uid__=abc grafana_folder=Ops ref_id=A rack=r12", "rack=r12"},
		{"too many", "Down", "a=a" + long + " b=b" + long + " host=db7 job=node", "host=db7, a=a" + long + ", b=b" + long},
		{"a long value", "Down", "host=" + long + long, "host=" + long + "x… [cut]"},
	} {
		if got := notify.IdentifyingLabels(labelled(c.summary, c.labels)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAPostStartsWithTheLabels(t *testing.T) {
	a := labelled("Host is down", "instance=db7:9100")
	a.Server, a.Details = "db-seven", "No answer"
	for want, notice := range map[string]notify.Notice{
		"No answer\nNext.": {Answerable: true, Status: "Next."},
		"Resolved.":        {Status: "Resolved."},
		"one\ntwo\nNext.":  {Answerable: true, Status: "Next.", Members: []string{"one", "two"}},
	} {
		want = "server=db-seven, instance=db7:9100\n" + want
		if got := notify.ComposePost(notice, a, alert.Recipient{}).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
