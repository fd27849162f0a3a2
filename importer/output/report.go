package output

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rouse/importer/account"
	"rouse/importer/proof"
	"rouse/importer/raw"
	"rouse/shared/catalog"
	"rouse/shared/duration"
	"rouse/shared/text"
)

const shownDifferences = 20

// A Report is all that a person must know about an import.
type Report struct {
	*account.Account
	Failures []raw.Failure
	// Invalid says why Rouse would refuse the definitions, and Warnings what it would say of them.
	Invalid, Warnings catalog.Problems
}

// Faults says in a few words each why the import cannot be trusted as it is. It is empty if it can.
func (r Report) Faults() (faults []string) {
	var failed, differing, unproved int
	for _, f := range r.Failures {
		if !f.Absent {
			failed++
		}
	}
	for _, s := range r.Schedules {
		if len(s.Differences) > 0 {
			differing++
		} else if s.Unproved != "" {
			unproved++
		}
	}
	if failed > 0 {
		faults = append(faults, text.Count(failed, "request")+" failed")
	}
	if len(r.Invalid) > 0 {
		faults = append(faults, "the definitions are not valid, so nothing is proved")
	}
	if differing > 0 {
		faults = append(faults, "other people would be on call in "+text.Count(differing, "schedule"))
	}
	if unproved > 0 {
		faults = append(faults, text.Count(unproved, "schedule")+" could not be proved")
	}
	return faults
}

// Count returns how many definitions of a kind were written.
func (r Report) Count(kind catalog.Kind) (count int) {
	for _, e := range r.Entries {
		if e.Definition.Head().Kind == kind {
			count++
		}
	}
	return count
}

// Risks counts the notes on what may page fewer people.
func (r Report) Risks() (count int) {
	for _, note := range r.Notes {
		if note.Level == account.MayPageFewer {
			count++
		}
	}
	return count
}

// Contents says what was written.
func (r Report) Contents() string {
	plan := PlanOf(r.Account)
	return strings.Join([]string{
		text.Count(r.Count(catalog.KindUser), "user"), text.Count(r.Count(catalog.KindTeam), "team"), text.Count(len(r.Schedules), "schedule"),
		text.Count(r.Count(catalog.KindEscalation), "stage"), text.Count(r.Count(catalog.KindSource), "source"),
		text.Count(r.Count(catalog.KindHeartbeat), "heartbeat"), text.Count(len(plan.Overrides), "override"),
	}, ", ") + " and " + text.Count(len(plan.Silences), "silence")
}

type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&$]|\\b_|_\\b")

// plain keeps the service's text from being read as Markdown.
func plain(s string) string { return markup.ReplaceAllString(text.OneLine(s), `\$0`) }

// Markdown returns report.md.
func (r Report) Markdown() string {
	var p page
	p.line("# Import from %s\n", r.Service)
	p.line("Read on %s. It came to %s.\n", r.At.UTC().Format("2 January 2006 at 15:04 MST"), r.Contents())
	if faults := r.Faults(); len(faults) > 0 {
		p.line("**Do not switch yet: %s.**\n", strings.Join(faults, "; "))
	} else if len(r.Schedules) > 0 {
		p.line("**In every schedule, Rouse has the same people on call as %s for the next 90 days,** once the overrides are applied. Read the notes below before you switch.\n", r.Service)
	}
	r.writeFailures(&p, false, "Requests that failed", "What these would have returned is missing from the definitions. Mend the cause, and import again.")
	writeProblems(&p, r.Invalid, "Mistakes in the definitions", "Rouse would refuse these. Correct the files by hand.")
	r.writeProof(&p)
	r.writeNotes(&p)
	r.writeFailures(&p, true, "Not in this account", "These requests were answered as for a feature that the account or the integration does not have.")
	writeProblems(&p, r.Warnings, "Warnings", "`rouse validate` gives these, and also lists the hours at which nobody is on call.")
	r.writeSteps(&p)
	return p.String()
}

func (r Report) writeFailures(p *page, absent bool, heading, explanation string) {
	failures := slices.DeleteFunc(slices.Clone(r.Failures), func(f raw.Failure) bool { return f.Absent != absent })
	if len(failures) == 0 {
		return
	}
	p.line("## %s\n\n%s\n", heading, explanation)
	for _, f := range failures {
		p.line("- GET %s: %s", plain(f.Request), plain(f.Reason))
	}
	p.line("")
}

func writeProblems(p *page, problems catalog.Problems, heading, explanation string) {
	if len(problems) == 0 {
		return
	}
	p.line("## %s\n\n%s\n", heading, explanation)
	for _, problem := range problems {
		p.line("- %s", plain(problem.String()))
	}
	p.line("")
}

func (r Report) writeProof(p *page) {
	if len(r.Schedules) == 0 || len(r.Invalid) > 0 {
		return
	}
	p.line("## Who is on call\n\nEach schedule was compared to the second with %s's final timeline, until %s.\n", r.Service, r.At.Add(proof.Length).UTC().Format("2 January 2006"))
	p.line("| Schedule | Shifts | Result |\n|---|---|---|")
	for _, s := range r.Schedules {
		result := "The same"
		if s.Unproved != "" {
			result = "**Not proved:** " + s.Unproved + ". Import again, or compare it by hand."
		} else if len(s.Differences) > 0 {
			result = "**Differs** for " + duration.Exact(proof.Total(s.Differences))
		}
		p.line("| %s | %d | %s |", plain(s.Schedule.Name), len(s.Timeline), result)
	}
	p.line("")
	people := func(users []string) string { return plain(cmp.Or(text.JoinAtMost(users, 10, ", "), catalog.Nobody)) }
	for _, s := range r.Schedules {
		if len(s.Differences) == 0 {
			continue
		}
		p.line("### Differences in %s\n\nCorrect the Schedule or %s until `rouse test` passes. The notes below may give the cause.\n", plain(s.Schedule.Name), PlanFile)
		p.line("| From | To | %s | Rouse |\n|---|---|---|---|", r.Service)
		for _, d := range s.Differences[:min(len(s.Differences), shownDifferences)] {
			const layout = "Mon 2006-01-02 15:04:05 MST"
			p.line("| %s | %s | %s | %s |", d.From.Format(layout), d.To.Format(layout), people(d.Service), people(d.Rouse))
		}
		if more := len(s.Differences) - shownDifferences; more > 0 {
			p.line("\nThere are %d more.", more)
		}
		p.line("")
	}
}

// writeNotes says each thing once, and lists all that it is true of.
func (r Report) writeNotes(p *page) {
	headings := [...]string{account.MayPageFewer: "May page fewer people", account.LeftOut: "Left out", account.Approximated: "Approximated", account.Changed: "Changed"}
	var kinds []account.Note
	subjects := map[account.Note][]string{}
	for _, note := range r.Notes {
		kind := account.Note{Level: note.Level, What: note.What, Do: note.Do}
		if subjects[kind] == nil {
			kinds = append(kinds, kind)
		}
		subjects[kind] = append(subjects[kind], note.Subject)
	}
	slices.SortStableFunc(kinds, func(a, b account.Note) int { return cmp.Compare(a.Level, b.Level) })
	for i, kind := range kinds {
		if i == 0 || kinds[i-1].Level != kind.Level {
			p.line("## %s\n", headings[kind.Level])
		}
		if len(subjects[kind]) == 1 {
			p.line("**%s.** %s *What to do:* %s\n", plain(subjects[kind][0]), kind.What, kind.Do)
			continue
		}
		p.line("**For each of the %d below.** %s *What to do:* %s\n", len(subjects[kind]), kind.What, kind.Do)
		for _, subject := range subjects[kind] {
			p.line("- %s", plain(subject))
		}
		p.line("")
	}
}

func (r Report) writeSteps(p *page) {
	p.line("## Next steps\n\nRun these in this folder.\n")
	if r.Count(catalog.KindHeartbeat) > 0 {
		p.line("Heartbeats wait for pings as soon as they are applied, and page if none comes. Be ready to point their jobs at Rouse.\n")
	}
	p.line("```sh")
	p.line("rouse validate -f %[1]s\nrouse test -f %[1]s\nrouse apply -f %[1]s\nrouse import overrides .", DefinitionsDir)
	if len(r.Keys) > 0 {
		p.line(`for key in %s/%s/*; do rouse token create --source "${key##*/}" --stdin < "$key"; done`, RawDir, keysDir)
	}
	p.line("```\n")
	if len(r.Keys) > 0 {
		p.line("The last line adopts the keys that senders hold, so that only their URL changes.\n")
	} else {
		p.line("%s's API did not show the keys that senders hold. Copy each from its integration's page, and adopt it with `rouse token create --source NAME --stdin`, so that only the sender's URL changes.\n", r.Service)
	}
	p.line("`%s/` can hold keys, and git ignores it. Keep a copy somewhere safe: `--from %[1]s` converts it again without %s.", RawDir, r.Service)
}
