package main

import (
	"io"

	"github.com/spf13/cobra"

	"rouse/shared/catalog/schema"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of definitions, for editors",
		Long: `Print the JSON Schema of definitions and Tests. It needs no engine.

An editor uses the schema to complete field names, show what they mean, and mark
mistakes as you type. Save it, and name it in the editor's settings. For the YAML
language server, the setting is:

  "yaml.schemas": {"./rouse.schema.json": "oncall/**/*.yaml"}`,
		Example: "  rouse schema > rouse.schema.json",
		Args:    arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), schema.JSON)
			return err
		},
	}
}
