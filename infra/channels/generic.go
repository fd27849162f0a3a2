package channels

import (
	"errors"
	"net/url"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// draftGeneric cannot know who reads the text, so it breaks what any chat would obey.
func draftGeneric(_ *generic.Service, m message) draft {
	return draft{body: m.plainBody(maxText), params: types.Params{types.TitleKey: escapeMarkup(m.shortTitle())}, status: ownStatus}
}

// plainScheme turns shoutrrr's generic+https://HOST into generic://HOST.
func plainScheme(address *url.URL) (*url.URL, error) {
	switch {
	case address.Scheme == "generic+http" || address.Scheme == "generic+https":
		return new(generic.Service).GetServiceURLFromCustom(address)
	case strings.Contains(address.Scheme, "+"):
		return nil, errors.New("its scheme has a plus sign")
	}
	return address, nil
}
