package session_test

import (
	"slices"
	"testing"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/process"
	"rouse/shared/session"
)

const workplaces = `
{kind: ProcessServer, name: db1}
---
{kind: ProcessServer, name: db2}
---
{kind: User, name: ann, roles: admin}
---
{kind: User, name: bob}
---
{kind: Queue, name: Tapes, servers: [db1], users: [bob]}
`

func TestWhoMayTakeAnActivity(t *testing.T) {
	t.Parallel()
	definitions, _, err := catalog.Empty().Apply([]catalog.File{{Name: "work.yaml", Content: workplaces}}, catalog.Prune{})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range []struct {
		what     string
		activity process.Activity
		want     []string
	}{
		{"a script on a server", process.Activity{Type: catalog.ScriptActivity, Server: "db2"}, []string{"db2"}},
		{"a script in a queue", process.Activity{Type: catalog.ScriptActivity, Queue: "Tapes"}, []string{"db1"}},
		{"a task in a queue", process.Activity{Type: catalog.TaskActivity, Queue: "Tapes"}, []string{"db1", "bob"}},
		{"a task in a queue that is gone", process.Activity{Type: catalog.TaskActivity, Queue: "Disks"}, nil},
		{"a task with no place", process.Activity{Type: catalog.TaskActivity}, []string{"ann"}},
		{"an email", process.Activity{Type: catalog.EmailActivity}, nil},
	} {
		var got []string
		for _, subject := range []access.Subject{access.Server("db1"), access.Server("db2"), access.User("ann"), access.User("bob")} {
			caller, err := access.Identify(subject, definitions)
			if err != nil {
				t.Fatal(err)
			}
			if session.MayTake(caller, &row.activity, definitions) {
				got = append(got, subject.Name)
			}
		}
		if !slices.Equal(got, row.want) {
			t.Errorf("%s may be taken by %v, want %v", row.what, got, row.want)
		}
	}
}
