package standalone

import (
	"net/http"
	"slices"

	"rouse/shared/console"
	"rouse/shared/console/overview"
)

// withConsole puts the console in front of the API.
func (s *Server) withConsole(api http.Handler) http.Handler {
	config := console.Config{Engine: s.engine, Log: s.config.Log, API: api, Demo: s.config.Demo}
	if s.inbox != nil {
		config.Inbox = s.listInbox
	}
	return console.New(config)
}

func (s *Server) listInbox() overview.Inbox {
	listed := overview.Inbox{Path: s.inbox.Path()}
	for _, mail := range slices.Backward(s.inbox.Mails()) {
		listed.Mails = append(listed.Mails, overview.Mail{To: mail.To, Subject: mail.Subject, At: mail.At})
	}
	return listed
}
