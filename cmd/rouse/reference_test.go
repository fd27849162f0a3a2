package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const referencePath = "../../docs/reference/commands.md"

var update = flag.Bool("update", false, "rewrite docs/reference/commands.md")

func TestReferenceIsCurrent(t *testing.T) {
	want := generateReference(newRoot())
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Errorf("commands.md is not current. To regenerate it, run: go test ./cmd/rouse -run Reference -update\n%s",
			udiff.Unified("commands.md", "generated", string(got), want))
	}
}

const referenceIntroduction = `# Commands

<!-- Generated from the commands' help. To update it, run: go test ./cmd/rouse -run Reference -update -->

This page has the same text as ` + "`rouse COMMAND --help`" + `. [The command line](cli.md) explains what the commands have in common: connecting, output, exit codes, files, times and shell completion.

`

// A reference is the page of commands, as far as it has been written.
type reference struct {
	strings.Builder
	// common are the flags that many commands have, which are described once.
	common *pflag.FlagSet
}

func generateReference(root *cobra.Command) string {
	var listing cobra.Command
	addListing(&listing)
	r := &reference{common: listing.Flags()}
	groups := append(slices.Clone(root.Groups()), &cobra.Group{Title: "Other commands:"})

	r.WriteString(referenceIntroduction)
	r.WriteString("| Subject | Commands |\n|---|---|\n")
	for _, group := range groups {
		var links []string
		for _, cmd := range inGroup(root, group.ID) {
			links = append(links, fmt.Sprintf("[%s](#rouse-%[1]s)", cmd.Name()))
		}
		fmt.Fprintf(r, "| %s | %s |\n", strings.TrimSuffix(group.Title, ":"), strings.Join(links, ", "))
	}

	r.WriteString("\n## Environment variables\n\n")
	_, environment, _ := strings.Cut(root.Long, "\n\n")
	r.writeHelp(environment)

	r.WriteString("## Common flags\n\nEvery command takes `--help`, and `rouse --version` prints the version. Many commands take these flags too:\n\n")
	r.writeFlagTable(flagsOf(r.common))

	for _, group := range groups {
		fmt.Fprintf(r, "## %s\n\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range inGroup(root, group.ID) {
			r.writeCommand(cmd, "###")
		}
	}
	return strings.TrimRight(r.String(), "\n") + "\n"
}

// inGroup leaves out the hidden commands, and help.
func inGroup(parent *cobra.Command, id string) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(cmd *cobra.Command) bool {
		return cmd.GroupID != id || !cmd.IsAvailableCommand()
	})
}

func (r *reference) writeCommand(cmd *cobra.Command, heading string) {
	fmt.Fprintf(r, "%s %s\n\n", heading, cmd.CommandPath())
	usage := usageOf(cmd)
	if usage != cmd.CommandPath() {
		fmt.Fprintf(r, "`%s`\n\n", usage)
	}
	r.writeHelp(cmp.Or(cmd.Long, cmd.Short+"."))
	r.writeFlags(cmd)
	if cmd.Example != "" {
		r.writeBlock("sh", cmd.Example)
	}
	for _, subcommand := range inGroup(cmd, "") {
		r.writeCommand(subcommand, heading+"#")
	}
}

// usageOf gives a command with its arguments and its required flags.
func usageOf(cmd *cobra.Command) string {
	words := []string{cmd.Parent().CommandPath(), cmd.Use}
	for _, f := range flagsOf(cmd.Flags()) {
		if _, required := f.Annotations[cobra.BashCompOneRequiredFlag]; required {
			value, _ := pflag.UnquoteUsage(f)
			words = append(words, "--"+f.Name, value)
		}
	}
	return strings.Join(words, " ")
}

// writeHelp turns help text into Markdown. An indented paragraph is a sample.
func (r *reference) writeHelp(help string) {
	for paragraph := range strings.SplitSeq(help, "\n\n") {
		switch {
		case strings.HasPrefix(paragraph, "  kind:"):
			r.writeBlock("yaml", paragraph)
		case strings.HasPrefix(paragraph, "  "):
			r.writeBlock("text", paragraph)
		default:
			r.WriteString(markCode(strings.ReplaceAll(paragraph, "\n", " ")) + "\n\n")
		}
	}
}

func (r *reference) writeBlock(language, indented string) {
	fmt.Fprintf(r, "```%s%s\n```\n\n", language, strings.ReplaceAll("\n"+indented, "\n  ", "\n"))
}

func (r *reference) writeFlags(cmd *cobra.Command) {
	var own []*pflag.Flag
	var common []string
	for _, f := range flagsOf(cmd.Flags()) {
		if same := r.common.Lookup(f.Name); same != nil && same.Usage == f.Usage {
			common = append(common, "`--"+f.Name+"`")
		} else {
			own = append(own, f)
		}
	}
	if len(own) > 0 {
		r.writeFlagTable(own)
	}
	if len(common) > 0 {
		fmt.Fprintf(r, "Common flags: %s.\n\n", strings.Join(common, ", "))
	}
}

func (r *reference) writeFlagTable(flags []*pflag.Flag) {
	r.WriteString("| Flag | Meaning |\n|---|---|\n")
	for _, f := range flags {
		value, meaning := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		meaning = markCode(strings.ToUpper(meaning[:1]) + meaning[1:])
		if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			meaning += " (default `" + f.DefValue + "`)"
		}
		fmt.Fprintf(r, "| `%s` | %s |\n", name, meaning)
	}
	r.WriteString("\n")
}

func flagsOf(set *pflag.FlagSet) (flags []*pflag.Flag) {
	set.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			flags = append(flags, f)
		}
	})
	return flags
}

// code finds a quoted command, a flag, a variable or a URL's scheme in help text.
var code = regexp.MustCompile(`'(rouse [^']+)'|\B(-o [a-z]+|--smtp inbox:|--?[a-z][a-z-]*)|\b(ROUSE_[A-Z]+|[a-z]+://|inbox:)`)

func markCode(text string) string { return code.ReplaceAllString(text, "`$1$2$3`") }
