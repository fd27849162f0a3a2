package main

import (
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
)

// logOptions are the flags of the commands that keep running.
type logOptions struct {
	format logFormat
	level  logLevel
}

func (o *logOptions) addFlags(cmd *cobra.Command) {
	o.format = "text"
	cmd.Flags().Var(&o.format, "log-format", "write the log in `FORMAT`: text or json")
	cmd.Flags().Var(&o.level, "log-level", "log messages of this `LEVEL` and above: debug, info, warn or error")
}

func (o *logOptions) open(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.Level(o.level)}
	if o.format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// args returns the flags that differ from their defaults.
func (o *logOptions) args() (args []string) {
	if o.format != "text" {
		args = append(args, "--log-format", o.format.String())
	}
	if slog.Level(o.level) != slog.LevelInfo {
		args = append(args, "--log-level", o.level.String())
	}
	return args
}

type logFormat string

func (f logFormat) String() string { return string(f) }
func (logFormat) Type() string     { return "format" }

func (f *logFormat) Set(word string) error {
	*f = logFormat(strings.ToLower(word))
	if *f != "text" && *f != "json" {
		return errors.New("it must be text or json")
	}
	return nil
}

type logLevel slog.Level

func (l logLevel) String() string { return strings.ToLower(slog.Level(l).String()) }
func (logLevel) Type() string     { return "level" }

func (l *logLevel) Set(word string) error {
	if err := (*slog.Level)(l).UnmarshalText([]byte(word)); err != nil {
		return errors.New("it must be debug, info, warn or error")
	}
	return nil
}
