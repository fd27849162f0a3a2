package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
)

// everyKind may be given in place of a kind.
const everyKind = "all"

// A selection is the definitions that get was asked for.
type selection struct {
	kinds       []catalog.Kind
	name        string
	application string
}

func newGet() *cobra.Command {
	var wanted selection
	cmd := &cobra.Command{
		Use:   "get KIND [NAME]",
		Short: "Print definitions",
		Long: `Print definitions.

KIND is a kind of definition, such as ProcessServer, or all. You may leave it
out if you give --application. 'rouse get all' prints every kind that you may
view, and warns about the others. If no Settings are defined,
'rouse get settings' prints the defaults.

With -o yaml, the output is what 'rouse apply' accepts. Comments and anchors
from the original files are not kept, and defaults are not filled in.`,
		Example: `  rouse get escalation
  rouse get ProcessServer db1 -o yaml
  rouse get --application Databases
  rouse get all -o yaml > backup.yaml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && cmd.Flag("application").Changed {
				args = []string{everyKind}
			}
			if err := cmp.Or(arguments(cmd, args), refuseEmpty(cmd, "application")); err != nil {
				return err
			}
			return wanted.parse(args)
		},
	}
	cmd.Flags().StringVar(&wanted.application, "application", "", "print only the definitions of the application `NAME`")
	out := addOutput(cmd, formatYAML)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		if wanted.name != "" {
			return getOne(ctx, engine, out, wanted)
		}
		return getAll(ctx, engine, out, wanted)
	})
	return cmd
}

func (s *selection) parse(args []string) error {
	if len(args) > 1 {
		s.name = args[1]
	}
	if !strings.EqualFold(args[0], everyKind) {
		kind, err := catalog.ParseKind(args[0])
		s.kinds = []catalog.Kind{kind}
		return err
	}
	if s.name != "" {
		return misuse("to get %q, name its kind in place of all", s.name)
	}
	s.kinds = catalog.Kinds()
	return nil
}

// matches reports whether a definition is of the application, if one was named.
func (s *selection) matches(definition protocol.Definition) bool {
	var header catalog.Header
	return s.application == "" || json.Unmarshal(definition, &header) == nil && header.Application == s.application
}

func getOne(ctx context.Context, engine *client.Client, out *output, wanted selection) error {
	ref := catalog.Ref{Kind: wanted.kinds[0], Name: wanted.name}
	definition, err := engine.Definition(ctx, string(ref.Kind), ref.Name)
	switch {
	case client.Status(err) == http.StatusNotFound && wanted.application == "":
		return showBuiltIn(out, ref, err)
	case err != nil:
		return err
	case !wanted.matches(definition):
		return fmt.Errorf("%s is not of application %q", ref, wanted.application)
	}
	return showDefinitions(out, definition, []protocol.Definition{definition})
}

func getAll(ctx context.Context, engine *client.Client, out *output, wanted selection) error {
	all, err := readKinds(ctx, engine, out.cmd, wanted)
	switch {
	case err != nil:
		return err
	case len(all.Items) > 0:
		return showDefinitions(out, all, all.Items)
	case wanted.application != "":
		note(out.cmd, "No definitions of application %q.", wanted.application)
	case slices.Equal(wanted.kinds, []catalog.Kind{catalog.KindSettings}):
		// The list is also empty if they are defined where the caller may not look.
		_, err := engine.Definition(ctx, string(catalog.KindSettings), defaultSettings().Name)
		if client.Status(err) != http.StatusNotFound {
			return err
		}
		noteDefaults(out)
		if out.format != formatJSON {
			return showUnstored(out, defaultSettings())
		}
	case out.format != formatJSON:
		note(out.cmd, "No definitions. Add some with 'rouse apply'.")
	}
	if out.format == formatJSON {
		return showDefinitions(out, all, nil)
	}
	return nil
}

// readKinds skips the kinds that the caller may not view, unless that
// leaves none. It says so, since the output may be meant as a backup.
func readKinds(ctx context.Context, engine *client.Client, cmd *cobra.Command, wanted selection) (protocol.Page[protocol.Definition], error) {
	all := protocol.Page[protocol.Definition]{Items: []protocol.Definition{}}
	var hidden []string
	for _, kind := range wanted.kinds {
		page, err := collect(ctx, filtered(func(ctx context.Context, paging client.Paging) (protocol.Page[protocol.Definition], error) {
			return engine.Definitions(ctx, string(kind), paging)
		}, wanted.matches), 0)
		if client.Status(err) == http.StatusForbidden && len(hidden) < len(wanted.kinds)-1 {
			hidden = append(hidden, string(kind))
		} else if err != nil {
			return all, err
		}
		all.Items = append(all.Items, page.Items...)
	}
	if len(hidden) > 0 {
		note(cmd, "warning: left out the kinds that you may not view: %s", strings.Join(hidden, ", "))
	}
	return all, nil
}

// showDefinitions prints answer as JSON, or else the definitions that it holds.
func showDefinitions[Answer any](out *output, answer Answer, encoded []protocol.Definition) error {
	s := screen.New(out.cmd.OutOrStdout())
	if out.format == formatJSON {
		return screen.JSON(s, answer)
	}
	definitions := make([]catalog.Definition, len(encoded))
	for i, one := range encoded {
		var err error
		if definitions[i], err = catalog.DecodeJSON(one); err != nil {
			return fmt.Errorf("cannot read a definition, perhaps because the engine is newer than this program: %w", err)
		}
	}
	if out.format == formatYAML {
		_, err := io.WriteString(out.cmd.OutOrStdout(), catalog.Documents(definitions))
		return err
	}
	screen.Table(s, screen.Row{"KIND", "NAME", "APPLICATION", "ABOUT"}, definitions, func(d catalog.Definition) screen.Row {
		head := d.Head()
		return screen.Row{string(head.Kind), head.Name, head.Application, about(d)}
	})
	return s.Flush()
}
