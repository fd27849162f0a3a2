package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
)

func newDoctor() *cobra.Command {
	var request protocol.DoctorRequest
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that a page would arrive",
		Long: `Check that a page would arrive.

It prints one finding for each thing that it checked, and exits 1 if any finding
is FAIL.`,
		Example: "  rouse doctor --test-mail me@example.com",
		Args:    arguments,
	}
	cmd.Flags().StringVar(&request.TestMail, "test-mail", "", "also send a test mail to `ADDRESS`")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		diagnosis, err := engine.Doctor(ctx, request)
		if err != nil {
			return err
		}
		if err := show(out, diagnosis, drawDiagnosis); err != nil {
			return err
		}
		if diagnosis.OK {
			return nil
		}
		return errors.New("some pages would not arrive")
	})
	return cmd
}

func drawDiagnosis(s *screen.Screen, diagnosis protocol.Diagnosis) {
	var rows []screen.Row
	for _, finding := range diagnosis.Findings {
		rows = append(rows, screen.Row{finding.Verdict, finding.Subject, finding.Detail})
	}
	s.Fields(rows...)
}
