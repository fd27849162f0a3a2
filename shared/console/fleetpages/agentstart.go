package fleetpages

import (
	"net"
	"net/url"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/fault"
)

// An agentStart is what it takes to start the agent of a server.
type agentStart struct {
	Server, URL string
	// Token is empty until one has been made.
	Token, TokenID string
	// WhyNoToken says why the caller cannot make one.
	WhyNoToken string
}

func agentStartOf(req *web.Request, s *editing.Subject) agentStart {
	start := agentStart{Server: s.Name, URL: req.Engine.Auth.PublicURL()}
	if err := req.Caller.Need(catalog.TokenManage, s.Application); err != nil {
		start.WhyNoToken = web.Sentence(err.Error())
	}
	return start
}

// Local reports a URL that works only on the engine's own machine.
func (a agentStart) Local() bool {
	parsed, err := url.Parse(a.URL)
	return err == nil && (parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback())
}

// Unencrypted reports a URL that the agent refuses, unless it is told otherwise.
func (a agentStart) Unencrypted() bool { return strings.HasPrefix(a.URL, "http://") && !a.Local() }

// Run is the command that runs the agent in the foreground.
func (a agentStart) Run() string {
	return "ROUSE_TOKEN=" + a.token() + " rouse agent" + a.flags() + " --data rouse-agent-" + a.Server
}

// Install is the commands that make it a service on Linux.
func (a agentStart) Install() string {
	return "sudo useradd --system rouse-agent\necho " + a.token() + " | sudo rouse agent install" + a.flags() + " --user rouse-agent"
}

func (a agentStart) token() string {
	if a.Token == "" {
		return "TOKEN"
	}
	return a.Token
}

func (a agentStart) flags() string {
	address := a.URL
	if strings.ContainsAny(address, " !\"#$&'()*;<>?[\\]`{|}~") {
		address = "'" + strings.ReplaceAll(address, "'", `'\''`) + "'"
	}
	return " --server " + a.Server + " --url " + address
}

func makeAgentToken(req *web.Request, s *editing.Subject) error {
	if s.Definition.(*catalog.Server).Agentless {
		return req.Failed(s.Home, fault.New(fault.Conflict, "%s is agentless, so it needs no token", s.Name))
	}
	token, err := req.Engine.Auth.CreateToken(req.Ctx, req.Caller, access.Server(s.Name))
	if err != nil {
		return req.Failed(s.Home, err)
	}
	start := agentStartOf(req, s)
	start.Token, start.TokenID = token.Secret, token.ID
	return req.Show("Start the agent of "+s.Name, "server-token", struct {
		Subject *editing.Subject
		agentStart
	}{s, start})
}
