//go:build linux

package main

import (
	"fmt"
	"strings"
)

var rouseMethods = map[audience]string{
	onePersonSingly:   "All alerts go to one address. Rouse has `digest: off`, if it is a version with digests.",
	manyAddresses:     "Each alert names its own address in a label. Rouse has its default settings.",
	onePersonGathered: "All alerts go to one address. Rouse has its default settings.",
}

const groupForEachAlert = "Alertmanager sends one line of text, with a group for each alert and `group_wait: 0s`."

var alertmanagerMethods = map[audience]string{
	onePersonSingly: groupForEachAlert,
	manyAddresses:   groupForEachAlert,
	onePersonGathered: "Alertmanager groups by `alertname`, and sends one line of text that counts the group. " +
		"With `group_wait: 0s` and `group_interval: " + groupInterval + "`, it pages at once and follows up when Rouse does.",
}

// method says how the products and the relay were set up.
func (opt options) method(c comparison, withPeer bool) string {
	sentences := []string{rouseMethods[c.audience]}
	if withPeer {
		sentences = append(sentences, alertmanagerMethods[c.audience])
	}
	switch c.limit {
	case refusing:
		step := "`MAIL`"
		if opt.RefuseData {
			step = "the end of the data"
		}
		sentences = append(sentences, fmt.Sprintf(
			"The relay takes %d mails a second, and up to %d at once. It refuses the rest with 454 at %s.", opt.RelayRate, opt.RelayBurst, step))
	case delaying:
		sentences = append(sentences, fmt.Sprintf(
			"The relay takes %d mails a second, in order of arrival. It answers the end of a mail's data at its turn, and the mail counts from then.", opt.RelayRate))
	case unlimited:
	}
	if withPeer && c.together {
		sentences = append(sentences, "The two run at the same time, each with its own relay.")
	}
	return strings.Join(sentences, " ")
}
