package account_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rouse/importer/account"
	"rouse/shared/catalog"
)

func person(id, name, email string, phones ...string) account.Person {
	return account.Person{Foreign: account.Foreign{ID: id, Name: name}, Email: email, Phones: phones}
}

func TestANameNeverPassesToANamesake(t *testing.T) {
	first, newcomer := person("2", "John Smith", "js1@example.com"), person("1", "John Smith", "js0@example.com")
	for want, people := range map[string][]account.Person{
		"John-Smith":     {first},
		"John-Smith-js1": {newcomer, first},
	} {
		a := account.New("Opsgenie", time.Time{}, true)
		a.AddUsers(people)
		if got := a.Name(catalog.KindUser, first.Foreign); got != want || a.Name(catalog.KindUser, newcomer.Foreign) == "John-Smith" {
			t.Errorf("he is %s, want %s; the newcomer is %s", got, want, a.Name(catalog.KindUser, newcomer.Foreign))
		}
	}
}

func TestNamesThatClashAfterCleaningStayApart(t *testing.T) {
	a := account.New("Opsgenie", time.Time{}, true)
	teams := []account.Foreign{{ID: "1", Name: "a b"}, {ID: "2", Name: "a-b"}, {ID: "3", Name: "A/B"}, {ID: "4", Name: "a-b-2"}, {ID: "5", Name: "运维"}}
	a.NameAll(catalog.KindTeam, teams)
	var got []string
	for _, team := range teams {
		got = append(got, fmt.Sprint(a.Name(catalog.KindTeam, team), a.Aliased(catalog.KindTeam, team).Aliases))
	}
	if want := "a-b-3[a b 1] a-b[2] A-B-4[A/B 3] a-b-2[4] unnamed[运维 5]"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDoubtfulPhonesAreReported(t *testing.T) {
	for phone, want := range map[string]bool{"+44-7700900123": false, "+44-07700900123": true, "+39-0612345678": false, "+44-12": true} {
		a := account.New("PagerDuty", time.Time{}, false)
		a.AddUsers([]account.Person{person("1", "ann", "ann@example.com", phone)})
		if got := strings.Contains(fmt.Sprint(a.Notes), "`phone`"); got != want {
			t.Errorf("%s has the notes %v", phone, a.Notes)
		}
	}
}
