package schema_test

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rouse/infra/simulator/policytest"
	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
)

// A valueType is a type of plain value.
type valueType struct {
	// id is what the tag "is" and the schema's definitions call it.
	id string
	// goType, if set, is the type of the fields that need no such tag.
	goType reflect.Type
	// label and description are what the page says of it. A choice has neither,
	// unless it has too many values to list beside a field.
	label, description string
	choices            []string
	schema             *node
}

const (
	unitPattern     = `([Mm][Ss]|[SsmHhDdWw])`
	durationPattern = `(\d+(\.\d+)? *` + unitPattern + ` *)+`
	ratePattern     = `\+?0*([1-9]\d{0,2}|1000)\s*/\s*(` + unitPattern + `|` + durationPattern + `)`
)

var valueTypes = []*valueType{
	{
		id: "text", goType: reflect.TypeFor[string](), label: "text", schema: anyText(),
		description: "Any text, which is used as it is typed.",
	},
	{
		id: "name", label: "name",
		description: "From 1 to 128 of the characters `A-Z`, `a-z`, `0-9`, `_`, `.` and `-`. It starts with a letter or a digit.",
		schema:      textMatching(`^([A-Za-z0-9][A-Za-z0-9_.-]{0,127})?$`, "Use up to 128 of A-Z, a-z, 0-9, _ . and -, and start with a letter or a digit."),
	},
	{
		id: "variable", label: "variable name",
		description: "Up to 128 letters, digits and `_`, not starting with a digit. [Some names are reserved](definitions.md#parameters-and-secrets).",
		schema:      textMatching(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`, "Use up to 128 letters, digits and _, not starting with a digit."),
	},
	{
		id: "integer", goType: reflect.TypeFor[int](), label: "number",
		description: "A whole number of up to nine digits.",
		schema:      &node{Type: types{"integer", "string"}, Pattern: `^[+-]?\d+$`, PatternError: "Write a whole number."},
	},
	{
		id: "boolean", goType: reflect.TypeFor[bool](), label: "boolean",
		description: "Either `true` or `false`. The words `yes`, `no`, `on` and `off` work too.",
		schema: &node{
			Type: types{"boolean", "string"}, Pattern: "^" + anyCase("true", "false", "yes", "no", "on", "off") + "$", PatternError: "Write true or false.",
		},
	},
	{
		id: "turnLength", goType: reflect.TypeFor[catalog.TurnLength](), label: "turn length",
		description: "A duration, such as `12h` or `1w`, or a whole number of calendar months, such as `1mo`.",
		schema:      stringMatching(`^\s*(\d+ *`+anyCase("mo")+`|`+durationPattern+`)\s*$`, "Write a duration such as 12h or 1w, or months such as 1mo."),
	},
	{
		id: "duration", goType: reflect.TypeFor[catalog.Duration](), label: "duration",
		description: "Numbers with the units `ms`, `s`, `m`, `h`, `d` (24 hours) and `w`, such as `90s`, `1h30m` or `1.5h`. The longest is ten years. `M` is refused, because it could mean months.",
		schema: &node{
			If:   &node{Not: &node{Enum: []any{0}}},
			Then: stringMatching(`^\s*(0|`+durationPattern+`)\s*$`, "Write a duration with a unit, such as 90s, 15m, 1h30m or 2d."),
		},
	},
	{
		id: "rate", goType: reflect.TypeFor[catalog.Limit](), label: "rate limit",
		description: "A number of runs in a duration, such as `3/1h`. It allows from 1 to 1,000 runs, in at least `1s`.",
		schema:      stringMatching(`^\s*`+ratePattern+`\s*$`, "Write from 1 to 1000 runs in a duration, such as 3/1h."),
	},
	{
		id: "digestLimit", goType: reflect.TypeFor[catalog.DigestLimit](), label: "digest limit",
		description: "A number of alerts in a duration, such as `10/1m`, or `off`. It allows from 1 to 1,000 alerts, in at least `1s`.",
		schema: &node{
			If:   &node{Not: &node{Enum: []any{false}}},
			Then: stringMatching(`^\s*(`+ratePattern+`|`+anyCase("off", "false", "no")+`)\s*$`, "Write off, or from 1 to 1000 alerts in a duration, such as 10/1m."),
		},
	},
	{
		id: "localTime", goType: reflect.TypeFor[hours.Local](), label: "local time",
		description: "A date and a time of day with no zone, such as `2026-10-01 08:30`. A date alone means the start of that day.",
		schema:      stringMatching(`^[Tt\s]*\d{4}-\d\d-\d\d([Tt\s]+\d\d?:\d\d(:\d\d([.,]\d+)?)?)?[Tt\s]*$`, "Write a date and a time with no zone, such as 2026-10-01 08:30."),
	},
	{
		id: "hours", goType: reflect.TypeFor[hours.Ranges](), label: "hours",
		description: "Hours of the week, such as `Sat,Sun`, `Mon-Fri 09:00-12:00,13:00-17:00` or `Fri 18:00-Mon 08:30`. Join several with `;`. An overnight range such as `Fri 22:00-06:00` belongs to the day on which it starts.",
		schema:      &node{Type: types{"string"}},
	},
	{
		id: "recurrence", goType: reflect.TypeFor[hours.Recurrence](), label: "recurrence",
		description: "An iCalendar RRULE that picks days, such as `FREQ=WEEKLY;BYDAY=MO,TH`. It can have `FREQ` from `DAILY` to `YEARLY`, `INTERVAL`, `COUNT`, `BYDAY`, `BYMONTHDAY`, `BYMONTH`, `BYSETPOS` and `WKST`.",
		schema:      &node{Type: types{"string"}},
	},
	{
		id: "template", goType: reflect.TypeFor[expression.Text](), label: "template", schema: anyText(),
		description: "Text in which variables such as `${summary}` are substituted. If it starts with `=`, it is an expression. See [Expressions](expressions.md).",
	},
	{
		id: "condition", goType: reflect.TypeFor[expression.Condition](), label: "condition", schema: anyText(),
		description: "An [expression](expressions.md) that is true or false, such as `severity == \"critical\"`.",
	},
	{
		id: "bodyTemplate", goType: reflect.TypeFor[expression.BodyText](), label: "body template", schema: anyText(),
		description: "A template whose only variable is the JSON that was sent, as in `${body.alert.title}`. See [Any JSON](json-webhook.md).",
	},
	{
		id: "bodyCondition", goType: reflect.TypeFor[expression.BodyCondition](), label: "body condition", schema: anyText(),
		description: "A condition on the JSON that was sent, such as `body.status == \"ok\"`. See [Any JSON](json-webhook.md).",
	},
	{
		id: "postAlertScript", goType: reflect.TypeFor[expression.Script](), label: "post-alert script", schema: anyText(),
		description: "Statements that the engine runs itself. See [Expressions](expressions.md).",
	},
	{
		id: "way", goType: reflect.TypeFor[catalog.Way](), label: "way",
		description: "One of `email`, `channels`, `channel:NAME`, `slack`, `sms` and `call`. See [People](people.md).",
		schema:      stringMatching(`^\s*(`+anyCase("email", "channels", "slack", "sms", "call")+`|`+anyCase("channel")+`:.+)\s*$`, "Write email, channels, channel:NAME, slack, sms or call."),
	},
	{
		id: "json", goType: reflect.TypeFor[yamldoc.JSON](), label: "JSON", schema: &node{Type: types{"object", "array"}},
		description: "Keys with values, or a list, which is sent as JSON. Each string in it, other than a key, is a template.",
	},
	{
		id: "templates", goType: reflect.TypeFor[[]expression.Text](), label: "templates",
		description: "One template, or a list of them.",
		schema:      &node{If: &node{Type: types{"array"}}, Then: &node{Items: anyText()}, Else: anyText()},
	},
	kindChoice(),
	choice("method", catalog.HTTPMethods()),
	privilegeChoice(),
	choiceOfType("severity", catalog.Severities()),
	choiceOfType("channelEvent", catalog.ChannelEvents()),
	choiceOfType("overlap", []catalog.Overlap{catalog.OverlapLast, catalog.OverlapAll}),
	choiceOfType("sourceType", catalog.SourceTypes()),
	choiceOfType("reactionType", catalog.ReactionTypes()),
	choice("shell", catalog.Shells()),
	choice("outcome", policytest.Outcomes),
	choice("repair", policytest.Repairs),
	choice("status", policytest.Statuses),
	choice("action", slices.Sorted(maps.Keys(policytest.Actions())), policytest.AcknowledgeAlias, policytest.UnacknowledgeAlias),
	choice("call", policytest.Calls),
	choice("sms", policytest.Texts),
	choice("via", policytest.Ways),
	choice("alertState", policytest.States),
}

func choice[T ~string](id string, values []T, aliases ...string) *valueType {
	v := &valueType{id: id}
	for _, value := range values {
		v.choices = append(v.choices, string(value))
	}
	// An empty text counts as absent.
	v.schema = enumOr(v.choices, `^(\s*`+anyCase(slices.Concat(v.choices, aliases)...)+`\s*)?$`)
	return v
}

func choiceOfType[T ~string](id string, values []T) *valueType {
	v := choice(id, values)
	v.goType = reflect.TypeFor[T]()
	return v
}

func privilegeChoice() *valueType {
	v := choiceOfType("privilege", catalog.Privileges())
	v.label, v.description = "privilege", "One of "+codeList(v.choices, "and")+"."
	return v
}

func documentKinds() []catalog.Kind { return append(catalog.Kinds(), catalog.KindTest) }

func kindChoice() *valueType {
	v := choiceOfType("kind", documentKinds())
	var patterns []string
	for _, kind := range documentKinds() {
		patterns = append(patterns, kindPattern(kind))
	}
	v.schema = enumOr(v.choices, strings.Join(patterns, "|"))
	return v
}

// kindPattern matches each way to write the kind.
func kindPattern(kind catalog.Kind) string {
	if kind == catalog.KindTest {
		return "^" + anyCase(string(kind)) + "$"
	}
	return "^" + anyCase(string(kind), kind.ShortName()) + "([Ee]?[Ss])?$"
}

// enumOr offers the usual spellings for completion, and accepts the others too.
func enumOr(values []string, pattern string) *node {
	usual := &node{}
	for _, value := range values {
		usual.Enum = append(usual.Enum, value)
	}
	return &node{AnyOf: []*node{usual, {If: &node{Not: stringMatching(pattern, "")}, Then: usual}}}
}

// anyText also takes what YAML calls a number or a boolean. It does not list those
// types, or an editor would offer true and false for every text.
func anyText() *node {
	return &node{If: &node{Type: types{"object", "array", "null"}}, Then: &node{Type: types{"string"}}}
}

func textMatching(pattern, advice string) *node {
	text := anyText()
	text.Pattern, text.PatternError = pattern, advice
	return text
}

func stringMatching(pattern, advice string) *node {
	return &node{Type: types{"string"}, Pattern: pattern, PatternError: advice, TypeError: advice}
}

// anyCase matches the words in any letter case, for which JSON Schema has no flag.
func anyCase(words ...string) string {
	patterns := make([]string, len(words))
	for i, word := range words {
		for _, r := range word {
			if unicode.IsLetter(r) {
				patterns[i] += "[" + string(unicode.ToUpper(r)) + string(unicode.ToLower(r)) + "]"
			} else {
				patterns[i] += regexp.QuoteMeta(string(r))
			}
		}
	}
	return "(" + strings.Join(patterns, "|") + ")"
}
