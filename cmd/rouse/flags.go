package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseEmpty keeps an unset shell variable from widening what a flag narrows, or
// from selecting its default.
func refuseEmpty(cmd *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return misuse("--%s is empty", name)
		}
	}
	return nil
}

// parsePairs reads the values of a flag that takes NAME=VALUE and may repeat.
func parsePairs(flag string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, misuse("--%s %q is not of the form NAME=VALUE", flag, pair)
		}
		if _, repeated := values[name]; repeated {
			return nil, misuse("--%s %s is given twice", flag, name)
		}
		values[name] = value
	}
	return values, nil
}

// arguments checks a command's arguments against its Use line, in which NAME is
// required, [NAME] is optional and NAME... may repeat.
func arguments(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return fmt.Errorf("%s is missing: %s %s", strings.TrimSuffix(names[len(args)], "..."), cmd.Parent().CommandPath(), cmd.Use)
	case len(args) > len(names) && !strings.HasSuffix(cmd.Use, "..."):
		return fmt.Errorf("unexpected argument %q: %s %s", args[len(names)], cmd.Parent().CommandPath(), cmd.Use)
	case slices.Contains(args, ""):
		return fmt.Errorf("argument %d is empty: %s %s", slices.Index(args, "")+1, cmd.Parent().CommandPath(), cmd.Use)
	}
	return nil
}

// missingFlags also counts a required flag that is empty, as an unset shell
// variable leaves it.
func missingFlags(cmd *cobra.Command) error {
	var missing []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, required := flag.Annotations[cobra.BashCompOneRequiredFlag]; required && (!flag.Changed || flag.Value.String() == "") {
			missing = append(missing, "--"+flag.Name)
		}
	})
	if len(missing) > 0 {
		return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(missing, ", "))
	}
	return nil
}

// require marks flags that must be given.
func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}
