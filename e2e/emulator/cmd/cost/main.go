// Cost is `make aws-cost`: it counts the calls that an emulated stack makes, and
// prints the tables of docs/reference/aws.md. With -storms it is `make aws-storms`.
package main

import (
	"flag"
	"fmt"
	"strings"

	"rouse/e2e/emulator"
)

// The month that is priced.
const (
	minutes         = 30 * 24 * 60
	agents          = 20
	checksPerAgent  = 3
	alerts          = 1000
	syncsPerMinute  = 2
	minutesPerCheck = 60
)

// An item is something that happens so many times in the month.
type item struct {
	name  string
	times float64
	each  usage
}

func main() {
	storms := flag.Bool("storms", false, "measure storms and an outage, and not a month")
	backlog := flag.Int("backlog", 5000, "the `alerts` of the largest storms")
	pending := flag.Int("pending", 20_000, "the `alerts` that wait in the larger outage")
	flag.Parse()
	if *storms {
		printStorms(*backlog, *pending)
		return
	}
	emulator.Main(func(t emulator.T) {
		f := newFleet(t)
		idle := f.sweep()
		items := []item{
			{"Sweep", minutes, idle},
			{"Idle sync", agents * minutes * syncsPerMinute, f.sync()},
			{"Sweep's look at the leases", minutes, f.sweepWithLeases().less(idle)},
			{"Passing check's report", agents * checksPerAgent * minutes / minutesPerCheck, f.pass()},
			{"Alert", alerts, f.alert()},
		}
		printCounts(items)
		printBill(items, len(f.Template.Resources("AWS::CloudWatch::Alarm")))
	})
}

func printCounts(items []item) {
	fmt.Println("| Each | A month | Requests | Invocations | Read units | Write units | Transitions | Mails |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, i := range items {
		u := i.each
		fmt.Printf("| %s | %.0f | %.0f | %.0f | %.1f | %.1f | %.0f | %.0f |\n",
			i.name, i.times, u.requests, u.invocations, u.readUnits, u.writeUnits, u.transitions, u.mails)
	}
}

func printBill(items []item, alarms int) {
	fmt.Println("\n| A month | Idle | Syncs | Leases | Checks | Alerts | Together |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	totals := make([]float64, len(items))
	line := func(name string, dollars []float64) {
		for i, amount := range dollars {
			totals[i] += amount
		}
		printRow(name, dollars)
	}
	for _, service := range services {
		var dollars []float64
		for _, i := range items {
			dollars = append(dollars, i.times*service.price(i.each))
		}
		line(service.name, dollars)
	}
	fixed := make([]float64, len(items))
	fixed[0] = float64(alarms)*perAlarm + perMetric + minutes*perScheduledCall
	line("Alarms, metric, schedule", fixed)
	printRow("**Total**", totals)
}

func printRow(name string, dollars []float64) {
	cells, sum := []string{name}, 0.0
	for _, amount := range dollars {
		cells, sum = append(cells, fmt.Sprintf("$%.2f", amount)), sum+amount
	}
	fmt.Printf("| %s | $%.2f |\n", strings.Join(cells, " | "), sum)
}
