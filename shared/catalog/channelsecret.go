package catalog

import (
	"net/url"
	"strings"

	"rouse/shared/catalog/scheme"
)

// IsChannelURL reports whether the value of a channel's secret is the URL of a webhook or of a known service.
func IsChannelURL(value string) bool {
	urlScheme, rest, _ := strings.Cut(value, "://")
	if u, err := url.Parse(value); err == nil && isWeb(u) {
		return u.Hostname() != ""
	}
	_, known := scheme.Lookup(scheme.Base(strings.ToLower(urlScheme)))
	return known && rest != ""
}
