package process_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/process"
)

func TestProcessTakesOnlyTheParametersThatItDeclares(t *testing.T) {
	definition := defineJob(t, "script: run, parameters: [{name: Cluster, required: true}, {name: Mode, default: safe}]")
	for _, c := range []struct {
		rule  string
		given map[string]string
		want  string
	}{
		{"a default fills in", map[string]string{"Cluster": "eu"}, "map[Cluster:eu Mode:safe]"},
		{"a value replaces the default, even if it is empty", map[string]string{"Cluster": "eu", "Mode": ""}, "map[Cluster:eu Mode:]"},
		{"a required one must be given", nil, "ProcessDefinition Job needs the parameter Cluster"},
		{"and must not be empty", map[string]string{"Cluster": ""}, "ProcessDefinition Job needs the parameter Cluster"},
		{"any other is refused", map[string]string{"Cluster": "eu", "Data": "x"}, `ProcessDefinition Job takes no parameter "Data" (it declares Cluster, Mode)`},
	} {
		values, err := process.Call{Given: c.given}.Parameters(definition)
		got := fmt.Sprint(values)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %s", c.rule, got)
		}
	}
}

func TestParametersThatAReactionTypeAdds(t *testing.T) {
	call := process.Call{
		Address: "a", Data: "d", Message: "m", Check: "postgres", Output: "refused",
		Source: catalog.Ref{Kind: catalog.KindServer, Name: "db1"},
	}
	ofAll := map[string]string{
		"Address": "a", "Data": "d", "Message": "m", "SourceObject": "db1", "SourceObjectType": "ProcessServer",
		"SourceObjectUniqueId": "bf82701b-d94d-5820-a362-06198f675e8b",
	}
	for reactionType, more := range map[string]map[string]string{"Any": {}, "Check": {"Check": "postgres", "Output": "refused"}} {
		want := maps.Clone(ofAll)
		maps.Copy(want, more)
		if got, err := call.Parameters(defineJob(t, "script: run, reactionType: "+reactionType)); !maps.Equal(got, want) || err != nil {
			t.Errorf("%s: got %v, %v", reactionType, got, err)
		}
	}
}

func TestWhichParametersOfAReactionACallerMaySet(t *testing.T) {
	definition := defineJob(t, "script: run, reactionType: Any")
	for name, allowed := range map[string]bool{
		"Address": true, "Data": true, "Message": true,
		"SourceObject": false, "SourceObjectType": false, "SourceObjectUniqueId": false,
	} {
		call := process.ByHand(definition, catalog.Ref{Kind: catalog.KindUser, Name: "ann"}, map[string]string{name: "mine"})
		if got, err := call.Parameters(definition); (got[name] == "mine") != allowed || fault.Is(err, fault.Invalid) == allowed {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestParametersMustFitInAnEnvironment(t *testing.T) {
	half := strings.Repeat("x", 48<<10)
	for _, c := range []struct {
		rule    string
		call    process.Call
		refused bool
	}{
		{"96 KiB in all is accepted", process.Call{Data: half, Given: map[string]string{"A": half}}, false},
		{"a byte more is refused", process.Call{Data: half, Message: "x", Given: map[string]string{"A": half}}, true},
		{"so is a NUL character", process.Call{Given: map[string]string{"A": "a\x00"}}, true},
	} {
		if err := c.call.Validate(); fault.Is(err, fault.Invalid) != c.refused {
			t.Errorf("%s: got %v", c.rule, err)
		}
	}
}
