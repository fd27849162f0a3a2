package account

import (
	"cmp"
	"slices"
	"time"

	"rouse/shared/catalog"
)

// maxAddresses is what a Team or a stage can hold.
const maxAddresses = 200

type team struct {
	*catalog.Team
	everyone []string
}

// AddTeam defines a team that NameAll has named. Its Escalation may be set afterwards.
func (a *Account) AddTeam(f Foreign, description string, members []string) *catalog.Team {
	members = slices.Compact(slices.Sorted(slices.Values(members)))
	t := &catalog.Team{
		Header: a.Header(catalog.KindTeam, f, description), Aliased: a.Aliased(catalog.KindTeam, f),
		Members: append([]string(nil), members[:min(len(members), maxAddresses)]...),
	}
	if len(members) > maxAddresses {
		a.Note(MayPageFewer, t.Ref().String(), "A Team has at most 200 members, and the rest are left out of it. Imported stages that page the whole team list them all.", "Split the team.")
	}
	for _, member := range members {
		a.users[member].team = cmp.Or(a.users[member].team, t.Name)
	}
	a.teams[t.Name] = &team{t, members}
	a.Add(t.Name, t)
	return t
}

// Members returns all those of the team of that name, which need not exist.
func (a *Account) Members(name string) []string {
	if t := a.teams[name]; t != nil {
		return t.everyone
	}
	return nil
}

// WholeTeam returns the addresses that page every member.
func (a *Account) WholeTeam(name string) []string {
	if members := a.Members(name); len(members) == 0 || len(members) > maxAddresses {
		return UserAddresses(members)
	}
	return []string{catalog.TeamAddress + name}
}

// TeamPages reports whether alerts that are given to the team have a first stage.
func (a *Account) TeamPages(name string) bool {
	return a.teams[name] != nil && a.teams[name].FirstStage() != ""
}

// UserAddresses returns the address of each user.
func UserAddresses(users []string) (addresses []string) {
	for _, user := range users {
		addresses = append(addresses, catalog.UserAddress+user)
	}
	return addresses
}

// A Page goes to some addresses, so long after the escalation starts.
type Page struct {
	After time.Duration
	To    []string
}

// Later returns the pages so much later.
func Later(pages []Page, by time.Duration) []Page {
	pages = slices.Clone(pages)
	for i := range pages {
		pages[i].After += by
	}
	return pages
}

// Repeat returns the pages and then so many more rounds of them, one each period.
func Repeat(pages []Page, more int, period time.Duration) []Page {
	const mostRounds = 100 // Neither service allows as many.
	all := slices.Clone(pages)
	for round := 1; round <= min(more, mostRounds); round++ {
		all = append(all, Later(pages, time.Duration(round)*period)...)
	}
	return all
}

// AddChain defines the stages that send the pages, and returns the name of the first, which is the
// header's. It returns "" if they would page nobody.
func (a *Account) AddChain(team string, first catalog.Header, aliased catalog.Aliased, pages []Page) string {
	pages = stagesOf(pages)
	if len(pages) == 0 {
		return ""
	}
	stage := &catalog.Escalation{Header: first, Aliased: aliased}
	for i, page := range pages {
		stage.Address = page.To
		for _, address := range page.To {
			switch ref, _ := catalog.SplitAddress(address); ref.Kind {
			case catalog.KindUser:
				a.pages(ref.Name)
			case catalog.KindTeam:
				a.pages(a.Members(ref.Name)...)
			}
		}
		a.Add(team, stage)
		if i+1 < len(pages) {
			stage.Delay, stage.Next = new(catalog.Duration(pages[i+1].After-page.After)), a.Fresh(catalog.KindEscalation, first.Name)
			stage = &catalog.Escalation{Header: catalog.Header{Kind: catalog.KindEscalation, Name: stage.Next}}
		}
	}
	return first.Name
}

// stagesOf sorts pages and joins those that go together. If the first is late, one that only waits
// comes before it.
func stagesOf(pages []Page) (stages []Page) {
	byTime := map[time.Duration][]string{}
	var moments []time.Duration
	for _, page := range pages {
		after := max(0, page.After)
		for _, address := range page.To {
			if byTime[after] == nil {
				moments = append(moments, after)
			}
			if !slices.Contains(byTime[after], address) {
				byTime[after] = append(byTime[after], address)
			}
		}
	}
	slices.Sort(moments)
	if len(moments) > 0 && moments[0] > 0 {
		stages = append(stages, Page{})
	}
	for _, after := range moments {
		for some := range slices.Chunk(byTime[after], maxAddresses) {
			stages = append(stages, Page{after, some})
		}
	}
	return stages
}
