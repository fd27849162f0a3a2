package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/text"
)

// The values of -o.
const (
	formatTable = "table"
	formatJSON  = "json"
	formatYAML  = "yaml"
)

// An output is a command's -o flag.
type output struct {
	cmd     *cobra.Command
	format  string
	formats []string
}

// addOutput gives cmd the flag, with more formats than table and JSON if it has any.
func addOutput(cmd *cobra.Command, more ...string) *output {
	out := &output{cmd: cmd, format: formatTable, formats: append([]string{formatTable, formatJSON}, more...)}
	cmd.Flags().VarP(out, "output", "o", "how to print: "+strings.Join(out.formats, ", "))
	return out
}

func (o *output) String() string { return o.format }
func (o *output) Type() string   { return "FORMAT" }

func (o *output) Set(value string) error {
	o.format = strings.ToLower(value)
	if !slices.Contains(o.formats, o.format) {
		return fmt.Errorf("choose one of %s", strings.Join(o.formats, ", "))
	}
	return nil
}

// show prints an answer: as JSON if that was asked for, otherwise with draw.
func show[Answer any](out *output, answer Answer, draw func(*screen.Screen, Answer)) error {
	s := screen.New(out.cmd.OutOrStdout())
	if out.format == formatJSON {
		return screen.JSON(s, answer)
	}
	draw(s, answer)
	return s.Flush()
}

// An engineCall passes an id or a name to the engine.
type engineCall[Answer any] = func(ctx context.Context, engine *client.Client, id string) (Answer, error)

// method makes an engineCall of one of the client's methods.
func method[Answer any](ask func(*client.Client, context.Context, string) (Answer, error)) engineCall[Answer] {
	return func(ctx context.Context, engine *client.Client, id string) (Answer, error) {
		return ask(engine, ctx, id)
	}
}

// idCommand makes cmd pass its one argument to the engine and print the answer.
func idCommand[Answer any](cmd *cobra.Command, ask engineCall[Answer], draw func(*screen.Screen, Answer)) *cobra.Command {
	out := addOutput(cmd)
	cmd.Args = arguments
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, args []string) error {
		answer, err := ask(ctx, engine, args[0])
		if err != nil {
			return err
		}
		return show(out, answer, draw)
	})
	return cmd
}

// note tells the user something on standard error, where it cannot end up in a pipe.
func note(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(text.Printable(fmt.Sprintf(format, args...)))
}

// drawSection draws text under a heading, unless there is none.
func drawSection(s *screen.Screen, heading, content string) {
	if content != "" {
		s.Gap()
		s.Heading("%s", heading)
		s.Block(2, content)
	}
}

// assignments returns name=value for each pair, by name.
func assignments(pairs map[string]string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		lines = append(lines, name+"="+pairs[name])
	}
	return lines
}
