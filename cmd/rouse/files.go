package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"rouse/cmd/rouse/internal/input"
	"rouse/shared/catalog"
)

func addFiles(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVarP(paths, "file", "f", nil, "read the file or folder at `PATH`, or - for standard input (required; may repeat)")
	require(cmd, "file")
}

// readCatalogFiles reads what -f names, for a command that needs no engine.
func readCatalogFiles(cmd *cobra.Command, paths []string) ([]catalog.File, error) {
	read, err := input.Files(paths, cmd.InOrStdin())
	files := make([]catalog.File, len(read))
	for i, file := range read {
		files[i] = catalog.File(file)
	}
	return files, err
}

// readCatalog returns the catalog that the files make by themselves, which must
// hold the definition that is needed.
func readCatalog(cmd *cobra.Command, paths []string, needed catalog.Ref) (*catalog.Catalog, error) {
	files, err := readCatalogFiles(cmd, paths)
	if err != nil {
		return nil, err
	}
	definitions, _, err := catalog.Empty().Apply(files, catalog.Prune{})
	if err != nil {
		return nil, invalidDefinitions(err)
	}
	return definitions, needDefined(definitions, needed)
}

func invalidTests(err error) error { return fmt.Errorf("the Tests are not valid\n%w", err) }

func invalidDefinitions(err error) error { return fmt.Errorf("the definitions are not valid\n%w", err) }

func needDefined(definitions *catalog.Catalog, ref catalog.Ref) error {
	if definitions.Get(ref) == nil {
		return fmt.Errorf("the files hold no %s %.128q%s", ref.Kind, ref.Name, definitions.Suggest(ref))
	}
	return nil
}
