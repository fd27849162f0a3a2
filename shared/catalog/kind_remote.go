package catalog

import (
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// A RemoteSystem is another instance of Rouse, or a program that calls reactions. In each
// reaction that it names, the scripts need a server or a queue, and the required
// parameters need defaults.
type RemoteSystem struct {
	Header
	// Where the other instance is served. It must use `https`, or `http` on loopback. It
	// requires `secret`.
	URL string `json:"url,omitempty"`
	// The name of the secret that holds this instance's token for the other one. It requires
	// `url`.
	Secret string `json:"secret,omitempty" is:"name"`
	// A reaction of type `Pusher`, which runs here before a promotion is pushed to the remote
	// system.
	Pusher string `json:"pusher,omitempty" names:"ProcessDefinition"`
	// The user whose calls and pushes count as coming from the remote system. It cannot be
	// `admin`, or the user of another remote system.
	User string `json:"user,omitempty" names:"User"`
	// A reaction of type `PushAcceptor`, which runs here when the remote system pushes a
	// promotion.
	PushAcceptor string `json:"pushAcceptor,omitempty" names:"ProcessDefinition"`
	// A reaction of type `PromoteFurtherPusher`, which runs here when a received promotion is
	// sent on.
	PromoteFurtherPusher string `json:"promoteFurtherPusher,omitempty" names:"ProcessDefinition"`
}

// Remote returns the RemoteSystem of that name, or nil.
func (c *Catalog) Remote(name string) *RemoteSystem {
	return lookup[*RemoteSystem](c, KindRemote, name)
}

// RemoteOf returns the RemoteSystem that the user stands for, or nil.
func (c *Catalog) RemoteOf(user string) *RemoteSystem {
	for _, name := range c.names[KindRemote] {
		if remote := c.Remote(name); user != "" && remote.User == user {
			return remote
		}
	}
	return nil
}

func (r *RemoteSystem) validate(f yamldoc.Field) {
	r.validateEndpoint(f)
	if strings.EqualFold(r.User, Administrator) {
		f.At("user").Errorf("cannot be the built-in administrator; define a User for this system")
	}
	switch {
	case r.URL == "" && r.User == "":
		f.Warn("has no url and no user, so nothing goes to it or comes from it")
	case r.URL == "" && r.Pusher != "":
		f.At("pusher").Warn("never runs, because there is no url to push to")
	case r.User == "" && r.PushAcceptor != "":
		f.At("pushAcceptor").Warn("never runs, because there is no user whose pushes count as this system's")
	}
}

func (r *RemoteSystem) validateEndpoint(f yamldoc.Field) {
	at, secret := f.At("url"), f.At("secret")
	switch {
	case !at.Given() && !secret.Given():
		return
	case !at.Given():
		at.Errorf("is missing; a secret goes with the url that it is sent to")
	case !secret.Given():
		secret.Errorf("is missing; name the secret that holds our token there")
	}
	validateSecretName(secret, r.Secret)
	u := validateWebURL(at, &r.URL, "put the token in the secret")
	switch {
	case u == nil:
	case u.Scheme == "http" && !isLoopback(u.Hostname()):
		at.Errorf("would send the token unencrypted; use https, since http is only for loopback")
	case strings.ContainsAny(r.URL, "?#"):
		at.Errorf("must be where that Rouse is served, with no ? or #")
	}
	r.URL = strings.TrimRight(r.URL, "/")
}

func (r *RemoteSystem) references(f yamldoc.Field) []reference {
	reaction := func(key, name string, t ReactionType) reference {
		return reference{from: f.At(key), to: Ref{KindProcess, name}, errorOf: t.promotionReactionError}
	}
	return []reference{
		reaction("pusher", r.Pusher, ReactionPusher),
		{from: f.At("user"), to: Ref{KindUser, r.User}},
		reaction("pushAcceptor", r.PushAcceptor, ReactionPushAcceptor),
		reaction("promoteFurtherPusher", r.PromoteFurtherPusher, ReactionPromoteFurtherPusher),
	}
}

func (t ReactionType) promotionReactionError(target Definition) string {
	process := target.(*Process)
	switch {
	case process.ReactionType != t:
		return "is not a " + string(t) + "; give it reactionType: " + string(t)
	case process.HasPlacelessScript():
		return "has a script with nowhere to run; give it a server or a queue"
	}
	return process.needsInput("a promotion")
}

// sharedUsers refuses a User that stands for two remote systems, in the one that the files hold.
func (ch change) sharedUsers() Problems {
	var problems Problems
	taken := map[string]*RemoteSystem{}
	for _, name := range ch.after.names[KindRemote] {
		remote := ch.after.Remote(name)
		other := taken[remote.User]
		if other == nil || remote.User == "" {
			taken[remote.User] = remote
			continue
		}
		if ch.written[remote.Ref()] == nil {
			remote, other = other, remote
		}
		doc := ch.document(remote)
		if user := doc.Root().At("user"); !user.Refused() {
			problem := user.Problem("%s already stands for %s; define a User for each", yamldoc.Quote(remote.User), other.Ref())
			problems = append(problems, doc.attribute(problem)...)
		}
	}
	return problems
}
