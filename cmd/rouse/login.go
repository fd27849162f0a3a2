package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
)

func newLogin() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login [URL]",
		Short: "Save an engine's URL and your token for later commands",
		Long: `Save an engine's URL and your token for later commands.

The token is read from standard input, and is saved only if the engine accepts
it. URL defaults to ROUSE_URL.`,
		Example: "  rouse login http://127.0.0.1:8740 < /var/lib/rouse/admin.token",
		Args:    arguments,
	}
	out := addOutput(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		url := environmentLogin().URL
		if len(args) > 0 {
			url = normalizeURL(args[0])
		}
		if url == "" {
			return misuse("URL is missing: rouse login URL")
		}
		return logIn(out, url)
	}
	return cmd
}

func logIn(out *output, url string) error {
	token, err := readToken(out.cmd)
	if err != nil {
		return err
	}
	engine, err := client.New(url, token)
	if err != nil {
		return usageError{err}
	}
	subject, err := engine.Whoami(out.cmd.Context())
	if err != nil {
		// Not wrapped: the usual advice for a refused token is to log in.
		return errors.New("nothing was saved: " + err.Error())
	}
	path, err := login{URL: url, Token: token}.save()
	if err != nil {
		return fmt.Errorf("cannot save the login: %w", err)
	}
	if given := environmentLogin(); (given.URL != "" && given.URL != url) || (given.Token != "" && given.Token != token) {
		note(out.cmd, "warning: ROUSE_URL and ROUSE_TOKEN come before this login; unset them to use it")
	}
	return show(out, subject, func(s *screen.Screen, subject protocol.Subject) {
		s.Line("Logged in to %s as %s. Saved in %s.", url, describeSubject(subject), path)
	})
}
