package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rouse/agent"
	"rouse/agent/trust"
	"rouse/client"
	"rouse/cmd/rouse/internal/input"
)

// agentOptions are the flags that agent and agent install share.
type agentOptions struct {
	server, dataDir, url, tokenFile string
	trust                           []string
	allowHTTP                       bool
	log                             logOptions
}

func (o *agentOptions) addFlags(cmd *cobra.Command, dataDefault string) {
	flags := cmd.Flags()
	flags.StringVar(&o.server, "server", "", "the `NAME` of this machine's ProcessServer (required)")
	flags.StringVar(&o.dataDir, "data", "", "keep the journal of scripts in `DIR` "+dataDefault)
	flags.StringVar(&o.url, "url", "", "the engine's `URL`, or two URLs separated by a comma (default ROUSE_URL)")
	flags.StringVar(&o.tokenFile, "token-file", "", "read the server's token from `FILE`")
	flags.StringArrayVar(&o.trust, "trust", nil, "run only the scripts and checks in the file or folder `PATH` (may repeat)")
	flags.BoolVar(&o.allowHTTP, "allow-http", false, "allow plain HTTP to another machine")
	o.log.addFlags(cmd)
	require(cmd, "server")
}

// login uses the saved login only if no flag names an engine or a token.
func (o *agentOptions) login() (login, error) {
	if o.url == "" && o.tokenFile == "" {
		return findLogin()
	}
	url, err := o.engineURL()
	if err != nil {
		return login{}, err
	}
	if o.tokenFile == "" {
		if token := environmentLogin().Token; token != "" {
			return login{URL: url, Token: token}, nil
		}
		return login{}, errors.New("no token: give --token-file, or set ROUSE_TOKEN")
	}
	if info, err := os.Stat(o.tokenFile); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o007 != 0 && runtime.GOOS != "windows" {
		return login{}, fmt.Errorf("the token file is open to all users; run: chmod 600 %s", o.tokenFile)
	}
	token, err := readTokenFile(o.tokenFile)
	return login{URL: url, Token: token}, err
}

func (o *agentOptions) engineURL() (string, error) {
	url := cmp.Or(normalizeURL(o.url), environmentLogin().URL)
	if url == "" {
		return "", errors.New("no engine is named: give --url, or set ROUSE_URL")
	}
	return url, nil
}

func readTokenFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	defer file.Close()
	content, err := input.Text(path, file)
	if err != nil {
		return "", err
	}
	words := strings.Fields(content)
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold the token and nothing else", path)
	}
	return words[0], nil
}

// connect sends nothing. It is the agent's only way to a client, so that no
// token goes to a URL that has not been checked.
func (o *agentOptions) connect(to login) (*client.Client, error) {
	engine, err := client.New(to.URL, to.Token)
	if err == nil && !o.allowHTTP {
		err = agent.CheckEncrypted(to.URL)
	}
	if err != nil {
		return nil, err
	}
	return engine, nil
}

// trusted returns nil, which allows everything, only if --trust was not given.
func (o *agentOptions) trusted(cmd *cobra.Command) (*trust.List, error) {
	if !cmd.Flags().Changed("trust") {
		return nil, nil
	}
	if slices.Contains(o.trust, "") || slices.Contains(o.trust, "-") {
		return nil, misuse("--trust needs the path of a file or folder")
	}
	files, err := readCatalogFiles(cmd, o.trust)
	if err != nil {
		return nil, fmt.Errorf("--trust: %w", err)
	}
	list, err := trust.Read(files, o.server)
	if err != nil {
		return nil, fmt.Errorf("--trust: %w", invalidDefinitions(err))
	}
	return list, nil
}
