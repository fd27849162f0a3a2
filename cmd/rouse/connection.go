package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rouse/client"
)

// A login is an engine and a token that is meant for it.
type login struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// connected makes the RunE of a command that calls the engine.
func connected(run func(ctx context.Context, engine *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		found, err := findLogin()
		if err != nil {
			return err
		}
		engine, err := client.New(found.URL, found.Token)
		if err != nil {
			return err
		}
		return run(cmd.Context(), engine, args)
	}
}

// findLogin fills in what the environment lacks from the saved login, whose
// token goes only to the engine that it was saved for.
func findLogin() (login, error) {
	given := environmentLogin()
	if given.URL != "" && given.Token != "" {
		return given, nil
	}
	saved, err := loadLogin()
	switch {
	case err != nil:
		return login{}, err
	case given.URL == "" && saved.URL == "":
		return login{}, errors.New("no engine is named: set ROUSE_URL and ROUSE_TOKEN, or run 'rouse login URL'")
	case given.URL == "" || given.URL == saved.URL:
		return login{URL: saved.URL, Token: cmp.Or(given.Token, saved.Token)}, nil
	case saved.URL != "":
		return login{}, fmt.Errorf("ROUSE_URL is %s, but the saved token is for %s: set ROUSE_TOKEN, or run 'rouse login'", given.URL, saved.URL)
	}
	return login{}, fmt.Errorf("no token for %s: set ROUSE_TOKEN, or run 'rouse login'", given.URL)
}

func environmentLogin() login {
	return login{URL: normalizeURL(os.Getenv("ROUSE_URL")), Token: strings.TrimSpace(os.Getenv("ROUSE_TOKEN"))}
}

func normalizeURL(url string) string {
	return strings.TrimRight(strings.TrimSpace(url), "/")
}

func loginFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "rouse", "login.json"), err
}

// loadLogin returns the zero login if none is saved.
func loadLogin() (login, error) {
	var saved login
	path, err := loginFile()
	if err != nil {
		return saved, nil //nolint:nilerr // An account with no home, such as a service's, has saved nothing.
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &saved)
	}
	if err != nil {
		return saved, fmt.Errorf("cannot use the login in %s: %w; run 'rouse login' again", path, err)
	}
	return saved, nil
}

// save replaces the saved login with a new file that only its owner can read.
func (l login) save() (path string, err error) {
	if path, err = loginFile(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "login-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(l), file.Close()); err != nil {
		return "", err
	}
	return path, os.Rename(file.Name(), path)
}
