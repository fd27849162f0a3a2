package notify

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"rouse/shared/alert"
	"rouse/shared/text"
)

const (
	// Both of these fit in one SMS, beside the link.
	labelLineBytes     = 160
	shownHeadlineBytes = 160

	labelValueBytes = 80
	// A shorter value may be in a headline by chance.
	minNamedBytes = 3
)

// labelOrder goes from what is broken to where it is. In Kubernetes, instance is often
// only the exporter, so the workload comes before it.
var labelOrder = []string{
	"server", "pod", "deployment", "statefulset", "daemonset", "persistentvolumeclaim",
	"host", "hostname", "node", "instance", "source",
	"container", "mountpoint", "device", "component", "service",
	"namespace", "cluster", "env", "environment",
	otherLabels,
	"region", "account", "job",
}

// otherLabels is the place of the labels that are not listed, such as CloudWatch's dimensions.
const otherLabels = "*"

// routingLabels say which rule fired or who should hear of it, not what is broken.
var routingLabels = []string{
	"alertname", "rulename", "alarm", "severity", "priority", "team", "owner", "responders", "tags",
	"prometheus", "prometheus_replica", "uid", "grafana_folder", "datasource_uid", "ref_id",
}

// IdentifyingLabels returns a short line of the labels that tell an alert from others
// with its headline, such as "instance=db7:9100, job=node". It leaves out what the start
// of the headline says already.
func IdentifyingLabels(a *alert.Alert) string {
	labels := map[string]string{}
	maps.Copy(labels, a.Labels)
	labels["server"] = cmp.Or(a.Server, labels["server"])
	names := slices.SortedFunc(maps.Keys(labels), func(x, y string) int {
		return cmp.Or(labelRank(x)-labelRank(y), strings.Compare(x, y))
	})
	headline := text.Cut(a.Headline(), shownHeadlineBytes)
	line := ""
	for _, name := range names {
		value := text.OneLine(labels[name])
		if value == "" || isRoutingLabel(name) || mentions(headline+" "+line, value) {
			continue
		}
		longer := strings.TrimPrefix(line+", ", ", ") + text.OneLine(name) + "=" + text.Cut(value, labelValueBytes)
		if len(longer) <= labelLineBytes {
			line = longer
		}
	}
	return line
}

// withLabels adds the alert's identifying labels to a line, if it has any.
func withLabels(line string, a *alert.Alert) string {
	if labels := IdentifyingLabels(a); labels != "" {
		return line + " (" + labels + ")"
	}
	return line
}

func labelRank(name string) int {
	if rank := slices.Index(labelOrder, strings.ToLower(name)); rank >= 0 {
		return rank
	}
	return slices.Index(labelOrder, otherLabels)
}

func isRoutingLabel(name string) bool {
	return strings.HasPrefix(name, "__") || slices.Contains(routingLabels, strings.ToLower(name))
}

// mentions reports whether s has the value as whole words: db10 and db1-old do not mention db1.
func mentions(s, value string) bool {
	return len(value) >= minNamedBytes && strings.Contains(spacedWords(s), spacedWords(value))
}

func spacedWords(s string) string {
	words := strings.FieldsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '/'
	})
	return " " + strings.Join(words, " ") + " "
}
