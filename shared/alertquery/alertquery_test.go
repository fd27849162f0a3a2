package alertquery_test

import (
	"reflect"
	"strings"
	"testing"

	"rouse/shared/alert"
	"rouse/shared/alertquery"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

var disk = &alert.Alert{
	ID: "01JB2X3Y4Z5A6B7C8DB9E0F1G2", Team: "Storage", Assignee: "user:ann", Message: "Look at İzmir 磁盘已满", State: alert.Open,
	Content: alert.Content{
		Summary: "Disk is full", Details: "Диск полон: status=500 at https://x.example/?a=b", Source: "Ops", Key: "mount/var-log/9adb7f",
		Server: "db1", Check: "space", Severity: catalog.Error, Labels: map[string]string{"team": "dba", "env": "prod", "site": "New York", "q": "x=1"},
	},
}

func TestWhatAQueryFinds(t *testing.T) {
	for typed, want := range map[string]bool{
		"": true, `""`: true, "DISK": true, "\ufeff full\r\n dis ": true, "disk empty": false, "диск ПОЛОН": true, "İzmir": true, "york": true, "磁盘": true,
		`"is full"`: true, "“is full”": true, `"full is"`: false, `"is full`: true, `"full look"`: false,
		"team=dba": true, "team=db": false, "Team=storage": true, "team=stor": false, "env=prod": true, "env=Prod": false, "env=": false, "env=pro": false,
		`site="New York"`: true, "site=New": false, "q=x=1": true, "env=prod env=test": false,
		"server=db1": true, "server=DB1": true, "server=db": false, "check=space source=ops": true, "assignee=ann": true, "assignee=user:ann": true,
		"severity=error state=open": true, "key=mount/var-log/9adb7f": true,
		"status=500": false, `"status=500"`: true, "https://x.example/?a=b": true, "=500": true,
		disk.ID: true, "b9e0f1g2": true, "db9": false, "var-log": true, "9adb7f": true, "db7": false, "summary": false,
	} {
		q, err := alertquery.Parse(typed)
		if got := q.Matches(alertquery.FieldsOf(disk)); err != nil || got != want {
			t.Errorf("%q finds it: %v (%v)", typed, got, err)
		}
		if want && !q.MayMatch(records.Encode(disk)) {
			t.Errorf("%q passes over its stored form", typed)
		}
	}
}

func TestStoredAlertDecodesToItsFields(t *testing.T) {
	got, err := records.Decode[alertquery.Fields](store.Item{Value: records.Encode(disk)})
	if err != nil || !reflect.DeepEqual(got, alertquery.FieldsOf(disk)) {
		t.Errorf("got %+v (%v)", got, err)
	}
}

func TestOnlyPlainLabelsAreCut(t *testing.T) {
	q, _ := alertquery.Parse("env=prod site=x server=db1")
	labels, rest := q.CutLabels(map[string]string{"site": "New York"})
	if !reflect.DeepEqual(labels, map[string]string{"env": "prod", "site": "New York"}) || rest.Matches(alertquery.FieldsOf(disk)) {
		t.Errorf("the labels are %v, and the rest is %+v", labels, rest)
	}
}

func TestLongQueryIsRefused(t *testing.T) {
	for _, typed := range []string{strings.Repeat("a ", alertquery.MaxTerms+1), strings.Repeat("a", alertquery.MaxChars+1)} {
		if _, err := alertquery.Parse(typed); !fault.Is(err, fault.Invalid) {
			t.Errorf("%d characters gave %v", len(typed), err)
		}
	}
}
