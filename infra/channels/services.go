package channels

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/format"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"rouse/shared/catalog/scheme"
	"rouse/shared/notify"
)

// services are those of shoutrrr whose source was read: each makes every request
// through the client that it is given. Read it again when the version changes.
// A URL reaches one only if package scheme lists it.
var services = []service{
	newService(draftBark),
	newService(draftDiscord),
	newService(draftGeneric),
	newService(draftGoogleChat),
	newService(draftGotify),
	newService(draftLark),
	newService(draftMatrix),
	newService(draftMattermost).withAddress(withoutHookPath),
	newService(draftNtfy),
	newService(draftPagerDuty).withAddress(withHexKey),
	newService(draftPushbullet),
	newService(draftPushover),
	newService(draftRocketChat).withAddress(withoutHookPath),
	newService(draftSignal),
	newService(draftSlack),
	newService(draftTeams),
	newService(draftTelegram),
	newService(draftTwilio),
	newService(draftWeCom),
	newService(draftZulip),
}

// serviceFor relies on a test that every scheme has a service.
func serviceFor(s scheme.Scheme) service {
	id := cmp.Or(s.AliasOf, s.Name)
	return services[slices.IndexFunc(services, func(s service) bool { return s.id == id })]
}

// refused are the rest of shoutrrr's services, each with why.
var refused = map[string]string{
	"ifttt":     "it passes text on to services whose markup is unknown",
	"join":      "shoutrrr does not read whether it took the message",
	"logger":    "it reaches nobody",
	"mqtt":      "it makes its own connections",
	"mqtts":     "it makes its own connections",
	"notifiarr": "it finds mentions in the text",
	"opsgenie":  "a resolution would open another alert there",
	"smtp":      "it makes its own connections; write a mail address instead",
}

type service struct {
	// id is shoutrrr's name for it.
	id   string
	open func(*exchange, *url.URL, message) (sender, draft, error)
	// address, if set, turns a URL that shoutrrr would misread into one that it reads.
	// The draft puts back what that left out.
	address func(url.URL) *url.URL
}

func (s service) withAddress(address func(url.URL) *url.URL) service {
	s.address = address
	return s
}

type sender interface {
	types.Service
	types.HTTPClientSetter
}

// newService makes a service from the function that sets it up for a message. Each target
// of each post gets a sender of its own, since sending changes one.
func newService[T any, S interface {
	*T
	sender
}](write func(S, message) draft) service {
	return service{id: S(new(T)).GetID(), open: func(client *exchange, address *url.URL, m message) (sender, draft, error) {
		s := S(new(T))
		// Some connect in Initialize, and others put their own client back in it.
		s.SetHTTPClient(client)
		if err := s.Initialize(address, nil); err != nil {
			return nil, draft{}, err
		}
		s.SetHTTPClient(client)
		return s, write(s, m), nil
	}}
}

func postService(client exchange, address *url.URL, post notify.Post) error {
	name := scheme.Base(address.Scheme)
	if why, ok := refused[name]; ok {
		return refusal("%s is not supported: %s", name, why)
	}
	known, ok := scheme.Lookup(name)
	if !ok {
		return refusal("the URL must start with http://, https:// or one of these and ://: %s",
			strings.Join(slices.Sorted(slices.Values(scheme.Names())), ", "))
	}
	if err := checkOptions(address); err != nil {
		return err
	}
	a := attempt{service: serviceFor(known), scheme: known, client: client, message: newMessage(post, address)}
	targets, err := a.targets()
	if err != nil {
		return err
	}
	return sendToEach(targets, post.Done, a.send)
}

// checkOptions refuses what shoutrrr would accept and then fail on in every post.
func checkOptions(address *url.URL) error {
	given := optionsOf(address)
	for _, option := range []string{"disabletlsverification", "insecureskipverify"} {
		if on, _ := format.ParseBool(given.Get(option), false); on {
			return refusal("certificates are always checked; have this machine trust the server's, and drop the option that skips the check")
		}
	}
	switch {
	case address.Scheme == "teams" && given.Has("sig"):
		return refusal("percent-encode the workflow's URL after host=, or its signature is lost")
	case address.Scheme == "matrix" && address.User.Username() != "":
		return refusal("servers limit how often a password signs in; write an access token, as in matrix://:ACCESS_TOKEN@HOST")
	}
	return nil
}

// cause is the innermost error's text, which names the problem without the path to it.
func cause(err error) string {
	if err == nil {
		return ""
	}
	if inner := errors.Unwrap(err); inner != nil {
		return cause(inner)
	}
	return err.Error()
}
