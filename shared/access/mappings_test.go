package access_test

import "testing"

func TestMappingNeedsWhatTheSourcesTokenCanDo(t *testing.T) {
	const rights = "Alert.View Alert.Raise Alert.Acknowledge Alert.Resolve"
	source := func(fields string) list { return list{inWeb("source", "WebAlerts", "escalation: WebOne, "+fields)} }
	const mapping, routes = "mapping: {summary: x, labels: {responders: web}}", "routes: [" + toDb + "]"
	routed := append(source(routes), dbTeam)
	try(t, []attempt{
		{"without", list{"Web: source.*"}, nil, source(mapping), "its mapping decides what its senders say"},
		{"with", list{"Web: source.* " + rights}, nil, source(mapping), ""},
		{"another field", list{"Web: source.*"}, source(mapping), source(mapping + ", description: x"), ""},
		{"of another's team", list{"Web: source.* " + rights}, routed, source(routes + ", " + mapping), "its mapping decides which alerts go to"},
		{"with rights there", list{"Web: source.* " + rights, "Db: " + rights}, routed, source(routes + ", " + mapping), ""},
	})
}
