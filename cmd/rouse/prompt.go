package main

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rouse/cmd/rouse/internal/input"
	"rouse/cmd/rouse/internal/screen"
)

// screenForQuestion is where to draw what the user is then asked about. That must
// not be mixed into JSON, nor be hidden in a pipe.
func screenForQuestion(out *output) *screen.Screen {
	if out.format == formatJSON || !term.IsTerminal(int(os.Stdout.Fd())) && term.IsTerminal(int(os.Stdin.Fd())) {
		return screen.New(out.cmd.ErrOrStderr())
	}
	return screen.New(out.cmd.OutOrStdout())
}

// askYesNo asks a question. No answer means no.
func askYesNo(cmd *cobra.Command, question string) bool {
	cmd.PrintErr(question, " [y/N] ")
	lines := bufio.NewScanner(os.Stdin)
	answered := lines.Scan()
	if !answered || !term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.PrintErrln()
	}
	// Windows PowerShell starts a pipe with a byte order mark.
	answer := strings.ToLower(strings.Trim(lines.Text(), " \t\ufeff"))
	return answer == "y" || answer == "yes"
}

func readToken(cmd *cobra.Command) (string, error) {
	typed, err := readSecret(cmd, "Token: ")
	if err != nil {
		return "", err
	}
	words := strings.Fields(typed)
	if len(words) != 1 {
		return "", errors.New("standard input must hold the token and nothing else")
	}
	return words[0], nil
}

// readSecret reads standard input, without echo if that is a terminal.
func readSecret(cmd *cobra.Command, prompt string) (string, error) {
	stdin := int(os.Stdin.Fd())
	if !term.IsTerminal(stdin) {
		return input.Text("standard input", os.Stdin)
	}
	cmd.PrintErr(prompt)
	defer cmd.PrintErrln()
	typed, err := term.ReadPassword(stdin)
	return string(typed), err
}
