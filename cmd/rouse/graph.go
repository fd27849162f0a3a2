package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/catalog"
	"rouse/shared/diagram"
	"rouse/shared/protocol"
)

// aboutDefinition makes cmd answer for the definition that its arguments name:
// from the files of -f or, with none, from the engine.
func aboutDefinition[Answer any](
	cmd *cobra.Command,
	fromFiles func(diagram.View, catalog.Ref) Answer,
	fromEngine func(context.Context, *client.Client, catalog.Ref) (Answer, error),
	deliver func(Answer) error,
) {
	var paths []string
	cmd.Flags().StringArrayVarP(&paths, "file", "f", nil, "read the definitions from the file or folder at `PATH` instead of the engine (may repeat)")
	cmd.Args = arguments
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, err := catalog.ParseKind(args[0])
		if err != nil {
			return usageError{err}
		}
		ref := catalog.Ref{Kind: kind, Name: args[1]}
		if len(paths) > 0 {
			definitions, err := readCatalog(cmd, paths, ref)
			if err != nil {
				return err
			}
			return deliver(fromFiles(diagram.Whole(definitions), ref))
		}
		return connected(func(ctx context.Context, engine *client.Client, _ []string) error {
			answer, err := fromEngine(ctx, engine, ref)
			if err != nil {
				return err
			}
			return deliver(answer)
		})(cmd, args)
	}
}

func newRelated() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "related KIND NAME",
		Short:   "List what refers to a definition, and what it refers to",
		Example: "  rouse related escalation StageTwo",
	}
	out := addOutput(cmd)
	aboutDefinition(cmd,
		func(view diagram.View, ref catalog.Ref) protocol.Related { return view.Related(ref).Body() },
		func(ctx context.Context, engine *client.Client, ref catalog.Ref) (protocol.Related, error) {
			return engine.Related(ctx, string(ref.Kind), ref.Name)
		},
		func(related protocol.Related) error { return show(out, related, drawRelated) })
	return cmd
}

func drawRelated(s *screen.Screen, related protocol.Related) {
	name := related.Kind + " " + related.Name
	drawLinks(s, related.ReferredToBy, "These refer to "+name+":", "Nothing refers to "+name+".")
	s.Gap()
	drawLinks(s, related.RefersTo, "It refers to these:", "It refers to nothing.")
}

func drawLinks(s *screen.Screen, links []protocol.Link, heading, none string) {
	if len(links) == 0 {
		s.Line("%s", none)
		return
	}
	s.Line("%s", heading)
	screen.Table(s, screen.Row{"KIND", "NAME", "FIELD"}, links, func(link protocol.Link) screen.Row {
		if link.ByExpression {
			link.Field += " (can name it)"
		}
		return screen.Row{link.Kind, link.Name, link.Field}
	})
}

func newDiagram() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagram KIND NAME",
		Short: "Draw where an alert or a process can go",
		Long: `Draw where an alert or a process can go.

A source is drawn with its chain of stages, including delays and loops. A stage
is also drawn with what leads to it. A server is drawn with its checks,
reactions and sources, and a process with its activities. A dashed arrow is one
that is followed only if an expression chooses it.`,
		Example: `  rouse diagram source Databases -o svg > databases.svg
  rouse diagram server db1 -f oncall/`,
	}
	out := &output{cmd: cmd, format: string(diagram.Mermaid), formats: []string{string(diagram.Mermaid), string(diagram.DOT), string(diagram.SVG), formatJSON}}
	cmd.Flags().VarP(out, "output", "o", "how to print: "+strings.Join(out.formats, ", "))
	mark := cmd.Flags().String("mark", "", "highlight the `STAGE` as the current one")
	format := func() diagram.Format {
		if out.format == formatJSON {
			return diagram.Mermaid
		}
		return diagram.Format(out.format)
	}
	aboutDefinition(cmd,
		func(view diagram.View, ref catalog.Ref) protocol.Diagram {
			graph := view.Draw(ref)
			graph.Mark(*mark)
			return protocol.Diagram{Format: string(format()), Text: graph.Render(format())}
		},
		func(ctx context.Context, engine *client.Client, ref catalog.Ref) (protocol.Diagram, error) {
			return engine.Diagram(ctx, string(ref.Kind), ref.Name, string(format()), *mark)
		},
		func(drawn protocol.Diagram) error {
			if out.format == formatJSON {
				return screen.JSON(screen.New(cmd.OutOrStdout()), drawn)
			}
			_, err := io.WriteString(cmd.OutOrStdout(), drawn.Text)
			return err
		})
	return cmd
}
