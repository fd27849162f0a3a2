package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"rouse/cmd/rouse/internal/screen"
	"rouse/infra/backup"
	"rouse/shared/archive"
)

func newBackup() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy all records to a new file, while Rouse runs",
		Long: `Copy all records to a new file, while Rouse runs.

Give --data for the data folder of 'rouse serve', or --table for a stack on AWS.
The backup holds your secrets unencrypted, so the file is readable only by you.

A backup of a folder is a consistent snapshot. A table is read record by record,
with your AWS credentials, so changes that are made during the backup may be
missing or incomplete.`,
		Example: "  rouse backup rouse-$(date +%F).backup --data /var/lib/rouse",
	}
	return placeCommand(cmd, func(ctx context.Context, file string, place backup.Place) (archive.Summary, error) {
		return backup.Save(ctx, place, file)
	}, func(s *screen.Screen, file string, place backup.Place, saved archive.Summary) {
		s.Line("Saved %d records of %s to %s, which holds your secrets.", saved.Records, place.String(), file)
		if place.Table != "" {
			s.Line("This is not a snapshot: changes that were made during the backup may be missing or incomplete.")
		}
	})
}

func newRestore() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Load a backup into a new folder or table",
		Long: `Load a backup into a new folder or table.

A backup of a folder can be restored into a table, and the other way round. The
command refuses a damaged file, and a folder or table that has already been used. If
it is interrupted, Rouse refuses to run there until you have run the same
command to its end.`,
		Example: "  rouse restore rouse.backup --data /var/lib/rouse",
	}
	return placeCommand(cmd, backup.Restore, func(s *screen.Screen, _ string, place backup.Place, saved archive.Summary) {
		s.Line("Restored the backup of %s into %s.", saved.TakenAt.Local().Format(time.DateTime), place.String())
		s.Line("Its open alerts go on escalating, so keep the instance that it came from stopped.")
	})
}

// placeCommand makes cmd work on a file and on a folder or table.
func placeCommand(cmd *cobra.Command,
	work func(ctx context.Context, file string, place backup.Place) (archive.Summary, error),
	draw func(s *screen.Screen, file string, place backup.Place, saved archive.Summary),
) *cobra.Command {
	var place backup.Place
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&place.DataDir, "data", "", "the `DIR` in which 'rouse serve' keeps its records")
	flags.StringVar(&place.Table, "table", "", "the `NAME` of a stack's table, which is the stack's output TableName")
	flags.StringVar(&place.Region, "region", "", "the AWS `REGION` (default that of your AWS configuration)")
	flags.StringVar(&place.Profile, "profile", "", "the AWS `PROFILE` to use")
	out := addOutput(cmd)
	cmd.Args = arguments
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkPlace(cmd, args[0], place); err != nil {
			return err
		}
		ctx, stop := untilStopped(cmd.Context())
		defer stop()
		saved, err := work(ctx, args[0], place)
		if err != nil {
			return err
		}
		return show(out, saved, func(s *screen.Screen, saved archive.Summary) { draw(s, args[0], place, saved) })
	}
	return cmd
}

func checkPlace(cmd *cobra.Command, file string, place backup.Place) error {
	if err := refuseEmpty(cmd, "data", "table", "region", "profile"); err != nil {
		return err
	}
	switch {
	case (place.DataDir == "") == (place.Table == ""):
		return misuse("%s needs either --data DIR or --table NAME", cmd.Name())
	case place.Table == "" && place.Region+place.Profile != "":
		return misuse("--region and --profile go with --table")
	case file == "-":
		return misuse("%s needs a file's name, since a stream could be cut short unnoticed", cmd.Name())
	}
	return nil
}
