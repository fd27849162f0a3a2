package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rouse/agent"
	"rouse/agent/service"
	"rouse/client"
)

const tokenCheckTimeout = 10 * time.Second

// An installation is what agent install was asked for.
type installation struct {
	agentOptions
	account string
	dryRun  bool
}

func newAgentInstall() *cobra.Command {
	var in installation
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Set the agent up as a service, and start it",
		Long: `Set the agent up as a service, and start it.

The command uses systemd, launchd or the Windows service manager. It reads the
server's token from --token-file, ROUSE_TOKEN or standard input, and copies it
to a private file.

If you are root or a Windows administrator, name the account that the agent runs
as with --user. On Linux and macOS, any other user gets a service that runs as
that user.`,
		Example: "  sudo rouse agent install --server db1 --url https://rouse.example.com --user rouse-agent < db1.token",
		Args:    arguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return in.run(cmd) },
	}
	in.addFlags(cmd, "(default the system's usual place)")
	cmd.Flags().StringVar(&in.account, "user", "", "run the agent as the account `NAME`")
	cmd.Flags().BoolVar(&in.dryRun, "dry-run", false, "print what would be written, and change nothing")
	return cmd
}

func (in *installation) run(cmd *cobra.Command) error {
	manager, err := service.Local()
	if err != nil {
		return err
	}
	if in.url, err = in.engineURL(); err != nil {
		return err
	}
	// What the service would fail on at each start is refused now.
	if _, err := in.connect(login{URL: in.url}); err != nil {
		return err
	}
	if _, err := in.trusted(cmd); err != nil {
		return err
	}
	spec, err := in.spec(manager)
	if err != nil {
		return err
	}
	plan, err := manager.Plan(spec)
	if err != nil {
		return err
	}
	if in.dryRun {
		_, err := fmt.Fprint(cmd.OutOrStdout(), plan)
		return err
	}
	token, err := in.token(cmd)
	if err != nil {
		return err
	}
	if err := in.verifyToken(cmd, token); err != nil {
		return err
	}
	notes, err := manager.Install(cmd.Context(), spec, token)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Installed and started %s.\n%s\n", service.Name, strings.Join(notes, "\n"))
	return err
}

func (in *installation) spec(manager *service.Manager) (spec service.Spec, err error) {
	spec.Account = in.account
	if spec.Program, err = os.Executable(); err != nil {
		return spec, err
	}
	if spec.DataDir, err = filepath.Abs(cmp.Or(in.dataDir, manager.DataDir)); err != nil {
		return spec, err
	}
	spec.Args = []string{"agent", "--server", in.server, "--url", in.url, "--token-file", manager.TokenFile, "--data", spec.DataDir}
	for _, path := range in.trust {
		if path, err = filepath.Abs(path); err != nil {
			return spec, err
		}
		spec.Args = append(spec.Args, "--trust", path)
	}
	spec.Args = append(spec.Args, in.log.args()...)
	if in.allowHTTP {
		spec.Args = append(spec.Args, "--allow-http")
	}
	return spec, nil
}

// token never comes from the saved login, which is a person's.
func (in *installation) token(cmd *cobra.Command) (string, error) {
	if in.tokenFile != "" {
		return readTokenFile(in.tokenFile)
	}
	if token := environmentLogin().Token; token != "" {
		return token, nil
	}
	return readToken(cmd)
}

// verifyToken accepts an unreachable engine, as while a machine image is built.
func (in *installation) verifyToken(cmd *cobra.Command, token string) error {
	engine, err := in.connect(login{URL: in.url, Token: token})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), tokenCheckTimeout)
	defer cancel()
	subject, err := engine.Whoami(ctx)
	if status := client.Status(err); err != nil && (status == 0 || status >= http.StatusInternalServerError) {
		note(cmd, "warning: the token could not be verified, and the agent will wait for the engine: %v", err)
		return nil
	}
	if err := agent.CheckToken(in.server, subject, err); err != nil {
		// Not wrapped: the usual advice for a refused token is to log in.
		return errors.New("nothing was installed: " + err.Error())
	}
	return nil
}

func newAgentUninstall() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Stop the agent's service, and remove it and its token",
		Long: `Stop the agent's service, and remove it and its token.

The data folder is kept, and the token stays valid until you revoke it.`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			manager, err := service.Local()
			if err != nil {
				return err
			}
			if err := manager.Uninstall(cmd.Context()); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Removed %s and its token file. Its data folder stays, and the token works until it is revoked.\n", service.Name)
			return err
		},
	}
}
