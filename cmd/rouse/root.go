package main

import (
	"strings"

	"github.com/spf13/cobra"

	"rouse/shared/version"
)

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false // Help lists the most used first.
	root := &cobra.Command{
		Use:   "rouse",
		Short: "On-call that tries the fix first",
		Long: `Rouse is on-call that tries the fix first. See it at work with 'rouse demo'.

Commands find the engine through environment variables, or through the login
that 'rouse login' saved. These are the variables:

  ROUSE_URL    the engine's URL, or two URLs separated by a comma
  ROUSE_TOKEN  the token to use
  ROUSE_SMTP   the mail server's URL, for 'rouse serve'
  NO_COLOR     if it is set, output has no colour`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetErrPrefix("rouse:")
	root.SetVersionTemplate("rouse {{.Version}}\n")
	addSection(root, "On call:", newAlert(), newRaise(), newPage(), newRun(), newProcess(), newTask(), newCheck(), newHeartbeat(), newReport(), newDoctor())
	addSection(root, "Schedules and notifications:", newProfile(), newOnCall(), newOverride(), newSilence(), newChannel())
	addSection(root, "Sessions and queues:", newSession(), newQueue(), newEngine(), newAudit())
	addSection(root, "Definitions:", newValidate(), newSchema(), newApply(), newGet(), newDelete(), newUndelete(), newRename(), newHistory(), newRollback(), newPromote(), newPromotion(), newImport())
	addSection(root, "Inspecting and testing definitions:", newRelated(), newDiagram(), newSimulate(), newReplay(), newTest())
	addSection(root, "Running Rouse:", newDemo(), newServe(), newAgent(), newBootstrap(), newBackup(), newRestore(), newLogin(), newToken(), newIdentity(), newSecret())
	root.AddCommand(newVersion(), newToy())
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = knownCommand
	}
	return root
}

func knownCommand(help *cobra.Command, args []string) error {
	_, _, err := help.Root().Find(args)
	return err
}

func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// commandGroup returns a command that only holds others. By default, cobra would
// answer a misspelt one with the help text and exit status 0.
func commandGroup(name, short string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, RunE: func(_ *cobra.Command, args []string) error {
		var names []string
		for _, subcommand := range subcommands {
			names = append(names, subcommand.Name())
		}
		choice := strings.Join(names, ", ")
		if len(args) == 0 {
			return misuse("%s needs a command: %s", name, choice)
		}
		return misuse("%s has no command %q; it has %s", name, args[0], choice)
	}}
	cmd.AddCommand(subcommands...)
	return cmd
}
