package expression_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rouse/shared/expression"
)

var errNoQueue = errors.New("no such queue")

func scriptScope() expression.ScriptScope {
	return expression.ScriptScope{Alert: alert, AlertID: "A1", Stage: "One", Resend: true, Queue: func(name string) (bool, error) {
		if name == "Missing" {
			return false, errNoQueue
		}
		return name == "Held", nil
	}}
}

func run(t *testing.T, source string) ([]expression.Action, error) {
	t.Helper()
	script, err := expression.ParseScript(source)
	if err != nil {
		t.Fatalf("%.200s: %v", source, err)
	}
	return script.Run(scriptScope())
}

func infos(texts ...string) (actions []expression.Action) {
	for _, text := range texts {
		actions = append(actions, expression.Log{Level: "info", Text: text})
	}
	return actions
}

func TestRedwoodLinesInAnyArrangement(t *testing.T) {
	const message = "This is an informational message"
	lines := []string{
		`jcsOutLog.info("` + message + `");`,
		`jcsAlertEscalationPostAlertContext.isResend()`,
		`jcsSession.getQueueByName("PRD_Queue");`,
	}
	for _, line := range lines[1:] {
		if got, err := run(t, line); got != nil || err != nil {
			t.Errorf("%s gives %v, %v", line, got, err)
		}
	}
	for _, between := range []string{"\n", "\r\n", " ", "", "; ", " // it's {a} comment;\n", "\n/* and\nanother */\n"} {
		for range lines {
			lines = append(lines[1:], lines[0])
			if got, err := run(t, strings.Join(lines, between)); !reflect.DeepEqual(got, infos(message)) || err != nil {
				t.Errorf("%q gives %v, %v", strings.Join(lines, between), got, err)
			}
		}
	}
}

func TestScripts(t *testing.T) {
	short := strings.NewReplacer("log(", "jcsOutLog.info(", "CONTEXT", "jcsAlertEscalationPostAlertContext")
	for source, want := range map[string][]expression.Action{
		``:           nil,
		`// nothing`: nil,
		`if (CONTEXT.isResend()) { log("a"); } log("b")`:                   infos("a", "b"),
		`if (!CONTEXT.isResend()) { log("a"); } else { log("b"); };`:       infos("b"),
		`if (false) log(1); else if (key === '') log(2); else log(3);`:     infos("2"),
		`if (true) if (false) log(1); else log(2);`:                        infos("2"),
		`if (true) {} if (true) { log(1); return; } log(2);`:               infos("1"),
		"var a = 1\nlet b = a +\n 1\nconst c = 'x'\n  + b\nlog(c)":         infos("x2"),
		`let a = "x"; if (true) { a += 1; let a = 5; a = a * 2; } log(a);`: infos("x1"),
		`var summary = summary.toUpperCase(); log(summary + ";})");`:       infos("DISK FULL;})"),
		`var severity = "odd"; log(severity == "odd");`:                    infos("true"),
		`var c = CONTEXT; log("resend: " + c.isResend() + c.getStage());`:  infos("resend: trueOne"),
		`log(details);`: infos(alert.Details),
		`var a = CONTEXT.getAlert(); log(a.getId() + a.getServer() + a.getLabel("team") + a.getLabels().tier);`: infos("A1db1db2"),

		`jcsOutLog.warn('a'); jcsOutLog.error('b');`:      {expression.Log{Level: "warn", Text: "a"}, expression.Log{Level: "error", Text: "b"}},
		`jcsSession.acknowledge(); jcsSession.resolve();`: {expression.Acknowledge{}, expression.Resolve{}},
		`Queue q = jcsSession.getQueueByName("Held"); if (q != null && q.isHeld()) { q.release(); }
		 log(jcsSession.getQueueByName(q.getName()).isHeld()); q.hold();`: {
			expression.ReleaseQueue{Name: "Held"}, infos("false")[0], expression.HoldQueue{Name: "Held"},
		},
		"jcsSession.startProcess('A'); jcsSession.startProcess('B', {\n  Why: summary,\n  'N': 2,\n})": {
			expression.StartProcess{Definition: "A"},
			expression.StartProcess{Definition: "B", Parameters: map[string]string{"Why": "Disk full", "N": "2"}},
		},
	} {
		if got, err := run(t, short.Replace(source)); !reflect.DeepEqual(got, want) || err != nil {
			t.Errorf("%s gives %v, %v", source, got, err)
		}
	}
}

func TestMistakesInScripts(t *testing.T) {
	for source, want := range map[string]string{
		"// é\nif (key === 'é') jcsOutLog.info(summry);": `on line 2, at character 33: unknown name "summry"; did you mean summary?`,
		"var a = 1;\nvar b = a !== 1 &&;":                `on line 2, at character 18: unexpected token EOF`,
		"jcsOutLog.info('a';\njcsOutLog.info('b');":      `on line 1, at character 15: this ( is never closed`,
		`jcsOutlog.info("a");`:                           `did you mean jcsOutLog?`,
		`jcsOutLog.debug("a");`:                          `unknown function "debug"; use error, info or warn`,
		`jcsOutLog.info();`:                              `info takes 1 argument, not 0`,
		`jcsOutLog.info(labels);`:                        `needs text here, not the labels`,
		`jcsOutLog.info("a);`:                            `not terminated`,
		`jcsSession.resolve;`:                            `needs ( )`,
		`jcsSession[key]();`:                             `unexpected token`,
		`jcsSession.startProcess("A", summary);`:         `needs parameters`,
		`jcsSession.startProcess("A", {a: 1, a: 2});`:    `only once`,
		`jcsSession.startProcess("A", {a: labels});`:     `must be text`,
		`if (server) {}`:                                 `true or false`,
		`if server == "a" {}`:                            `expected ( after if`,
		`if (key = "a") {}`:                              `compare with ==`,
		`if (true); { jcsSession.resolve(); }`:           `would always run`,
		`if (true) {`:                                    `at character 11: this { is never closed`,
		`if (true)`:                                      `before the end`,
		`}`:                                              `expected a statement`,
		`else {}`:                                        `has no if`,
		`while (true) {}`:                                `while is not available`,
		`return 1;`:                                      `expected ;`,
		`retrun key;`:                                    `unknown name "retrun"`,
		`{ var a = 1; } a;`:                              `unknown name "a"`,
		`var a = 1; var a = 2;`:                          `declared twice`,
		`var a;`:                                         `expected = and a value`,
		`var jcsSession = 1;`:                            `expected a name`,
		`var a = jcsOutLog.info(1);`:                     `gives nothing`,
		`const a = 1; a = 2;`:                            `is a const`,
		`var a = 1; a = "x";`:                            `at character 12: a holds a whole number, and cannot be given text`,
		`summary = "x";`:                                 `not a variable of this script`,
		`var a = [key]; var b = [a, a];`:                 `a list cannot hold a list`,
		strings.Repeat("{", 200):                         `nested too deeply`,
		strings.Repeat(";", 16<<10+1):                    `the limit is 16 KiB`,
	} {
		_, err := expression.ParseScript(source)
		expectError(t, source, err, want)
	}
}

func TestFailingScriptKeepsWhatItAskedFor(t *testing.T) {
	for _, test := range []struct {
		source, want string
		actions      int
	}{
		{"jcsOutLog.info(1);\n  int(server); jcsOutLog.info(2);", "on line 2, at character 3", 1},
		{"if (Logic.if(true, 1, true)) {}", "must be true or false", 0},
		{strings.Repeat("jcsOutLog.info(1);", 51), "at most 50 times", 50},
		{strings.Repeat("jcsOutLog.info(1); jcsSession.resolve();", 6), "at most 5 things", 11},
		{`var s = "x";` + strings.Repeat("s = s + s;", 100), "longer than 256 KiB", 0},
		{`var s = "x";` + strings.Repeat("s += s;", 18) + strings.Repeat("s contains s;", 1000), "more than 8 MiB", 0},
		{`var s = true ? "x" : 1;` + strings.Repeat("s = s + s;", 100), "longer than 256 KiB", 0},
	} {
		actions, err := run(t, test.source)
		expectError(t, test.source, err, test.want)
		if len(actions) != test.actions {
			t.Errorf("%.60s asked for %d things", test.source, len(actions))
		}
	}
	if actions, err := run(t, `jcsSession.getQueueByName("Missing").hold();`); !errors.Is(err, errNoQueue) || actions != nil {
		t.Errorf("got %v, %v", actions, err)
	}
}

func TestLongLogIsCut(t *testing.T) {
	actions, _ := run(t, `jcsOutLog.info("`+strings.Repeat("é", 1025)+`")`)
	if want := infos(strings.Repeat("é", 1017) + "… [cut]"); !reflect.DeepEqual(actions, want) {
		t.Errorf("got %v", actions)
	}
}

func TestWhatAScriptCanReach(t *testing.T) {
	for source, want := range map[string]string{
		`jcsOutLog.info("jcsSession"); // jcsSession`:                     "false [] false [] false",
		`if (false) { var s = jcsSession; s.startProcess("A"); }`:         "true [A] false [] false",
		`jcsSession?.startProcess(Logic.if(key == "", "A", "B"));`:        "true [A B] false [] false",
		`var name = "A"; jcsSession.startProcess(name);`:                  "true [] true [] false",
		`jcsSession.getQueueByName(Logic.nvl(labels.queue, "Q")).hold();`: "true [] false [Q] true",
	} {
		script, err := expression.ParseScript(source)
		processes, anyProcess := script.Processes()
		queues, anyQueue := script.Queues()
		if got := fmt.Sprint(script.UsesSession(), processes, anyProcess, queues, anyQueue); got != want || err != nil {
			t.Errorf("%s: got %s, %v", source, got, err)
		}
	}
}

// FuzzScript holds what privileges rest on: a script does only what it was seen to name.
func FuzzScript(f *testing.F) {
	f.Add(`var s = jcsSession; if (key === '') { s.startProcess(Logic.case(key, '', 'A', 'B'), {N: 1}); } else return;`)
	f.Add("let q = jcsSession.getQueueByName('Q') // c\nq.hold()\nconst a = [1, 'x'][0]; jcsOutLog.warn(a + summary.trim())")
	f.Fuzz(func(t *testing.T, source string) {
		script, mistake := expression.ParseScript(source)
		actions, err := script.Run(scriptScope())
		if mistake != nil && (err == nil || actions != nil) {
			t.Fatalf("ran in spite of: %v", mistake)
		}
		processes, open := script.Processes()
		for _, action := range actions {
			if _, isLog := action.(expression.Log); !isLog && !script.UsesSession() {
				t.Errorf("%v with no session", action)
			}
			if start, ok := action.(expression.StartProcess); ok && !open && start.Definition != "" && !slices.Contains(processes, start.Definition) {
				t.Errorf("%v is not among %v", start, processes)
			}
		}
	})
}

func BenchmarkCostliestScripts(b *testing.B) {
	doubled := `var s = "é";` + strings.Repeat("s += s;", 17)
	for name, source := range map[string]string{
		"long sum":  "1" + strings.Repeat("+1", 4900),
		"deep":      strings.Repeat("-", 9000) + "1",
		"recasing":  doubled + strings.Repeat("s = upper(lower(s));", 500),
		"splitting": doubled + strings.Repeat("s.split('');", 500),
		"matching":  doubled + `s[:28000] matches "(é?){450}(.?){40}y";`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				script, err := expression.ParseScript(source)
				if err != nil {
					b.Fatal(err)
				}
				_, _ = script.Run(scriptScope())
			}
		})
	}
}
