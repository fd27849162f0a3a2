package alert

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"rouse/shared/text"
)

const (
	maxLinks         = 20
	maxLinksBytes    = 16 << 10
	maxLinkTextChars = 100
	// These are what is kept of a key, and of a label, that is too long.
	keptKeyBytes   = 200
	keptLabelBytes = 1024
)

// Fit shortens the content until Validate accepts it, for a sender that cannot act on
// a refusal. A label or link that is taken out moves to the details.
func (c Content) Fit() Content {
	var labelLines, linkLines []string
	c.Labels, labelLines = fitLabels(c.Labels)
	c.Links, linkLines = fitLinks(c.Links)
	if moved := slices.Concat(labelLines, linkLines); len(moved) > 0 {
		c.Details = strings.TrimSpace(c.Details + "\n" + strings.Join(moved, "\n"))
	}
	if text.OneLine(c.Summary) == "" {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(c.Details), "\n")
		c.Summary = cmp.Or(text.OneLine(firstLine), "An alert without a summary, from "+c.Source)
	}
	if len(c.Key) > maxKeyBytes || !utf8.ValidString(c.Key) {
		c.Key = fmt.Sprintf("%s %x", text.Cut(c.Key, keptKeyBytes), sha256.Sum256([]byte(c.Key)))
	}
	return c.Cut()
}

// fitLabels keeps the shortest labels, since those are what alerts are routed by.
func fitLabels(labels map[string]string) (kept map[string]string, moved []string) {
	if len(labels) == 0 {
		return nil, nil
	}
	size := func(name string) int { return len(name) + len(labels[name]) }
	names := slices.SortedFunc(maps.Keys(labels), func(a, b string) int { return cmp.Or(size(a)-size(b), strings.Compare(a, b)) })
	kept, room := map[string]string{}, maxLabelBytes
	for _, name := range names {
		room -= size(name)
		if room >= 0 && len(kept) < maxLabels {
			kept[name] = labels[name]
		} else {
			moved = append(moved, text.Cut(name+"="+labels[name], keptLabelBytes))
		}
	}
	return kept, moved
}

func fitLinks(links []Link) (kept []Link, moved []string) {
	room := maxLinksBytes
	for _, link := range links {
		link.URL = strings.TrimSpace(link.URL)
		link.Text = text.CutChars(cmp.Or(text.OneLine(link.Text), "Link"), maxLinkTextChars)
		switch address := strings.ReplaceAll(link.URL, " ", "%20"); {
		case address == "" || slices.ContainsFunc(kept, func(other Link) bool { return other.URL == address }):
		case len(kept) < maxLinks && len(address) <= room && IsWebAddress(address):
			kept, room = append(kept, Link{Text: link.Text, URL: address}), room-len(address)
		default:
			moved = append(moved, link.Text+": "+text.Cut(link.URL, keptLabelBytes))
		}
	}
	return kept, moved
}

// IsWebAddress reports whether all of s is one http or https URL.
func IsWebAddress(s string) bool {
	parsed, err := url.Parse(s)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != "" &&
		!strings.Contains(s, " ") && text.OneLine(s) == s
}
