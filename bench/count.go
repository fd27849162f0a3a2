//go:build linux

package main

import (
	"regexp"
	"strconv"
	"time"
)

var (
	// A digest of Rouse's counts alerts that no other mail has told of.
	digestSubject = regexp.MustCompile(`^\[\w+\] Digest of (\d+) alerts(?: \([^)]*\))?: `)
	// A group's mail from Alertmanager counts all that are firing.
	groupSubject = regexp.MustCompile(`^(\d+) alerts are firing$`)
)

// A count is what someone knows who reads only the subjects of their mail.
type count struct {
	messages int
	alerts   int
	first    time.Time // The first message.
	grown    time.Time // The latest message that added to alerts.
}

// read takes in one message, and returns the alerts that it is the mail of. The
// alert that a digest's subject quotes is not among them.
func (c *count) read(subject string, now time.Time, mailed func(id int) bool) (ids map[int]bool) {
	before := c.alerts
	if digest := digestSubject.FindStringSubmatch(subject); digest != nil {
		c.alerts += number(digest[1])
	} else if group := groupSubject.FindStringSubmatch(subject); group != nil {
		c.alerts = max(c.alerts, number(group[1]))
	} else {
		ids = markedIn(subject)
	}
	for id := range ids {
		if !mailed(id) {
			c.alerts++
		}
	}
	c.messages++
	if c.messages == 1 {
		c.first = now
	}
	if c.alerts > before {
		c.grown = now
	}
	return ids
}

// number reads digits. Too many of them give the largest int.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
