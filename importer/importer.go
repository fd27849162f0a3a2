// Package importer moves an account from Opsgenie or PagerDuty. It joins the steps: raw fetches,
// opsgenie and pagerduty translate, account and rota convert, proof compares, and output writes.
package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rouse/importer/account"
	"rouse/importer/opsgenie"
	"rouse/importer/output"
	"rouse/importer/pagerduty"
	"rouse/importer/raw"
	"rouse/shared/catalog"
	"rouse/shared/text"
)

// A Service is one that can be imported from.
type Service struct {
	// Name is as people write it.
	Name string
	// KeyVariable is the environment variable that holds the API key.
	KeyVariable string
	API         raw.API
	Import      func(context.Context, *raw.Reader) (*account.Account, error)
}

// The services.
var (
	Opsgenie  = Service{"Opsgenie", "OPSGENIE_API_KEY", opsgenie.API, opsgenie.Import}
	PagerDuty = Service{"PagerDuty", "PAGERDUTY_API_KEY", pagerduty.API, pagerduty.Import}
)

// Fetching returns a reader that asks the service, and saves its answers in the folder.
func (s Service) Fetching(client raw.Source, out output.Folder, now time.Time) *raw.Reader {
	at := now.UTC().Truncate(time.Second)
	return &raw.Reader{At: at, Source: &raw.Saver{From: client, To: raw.Folder(out.Path(output.RawDir)), Manifest: raw.Manifest{Service: s.Name, At: at}}}
}

// Saved returns a reader of the answers that an earlier import saved, as of their own time.
func (s Service) Saved(from raw.Folder) (*raw.Reader, error) {
	manifest, err := from.Manifest()
	if err != nil {
		return nil, err
	}
	if manifest.Service != s.Name {
		return nil, fmt.Errorf("%s holds the answers of %.40q, not of %s", from, manifest.Service, s.Name)
	}
	return &raw.Reader{At: manifest.At.UTC(), Source: from}, nil
}

// Run reads, converts, proves and writes. An import that cannot be trusted is still written, and
// its report has Faults.
func (s Service) Run(ctx context.Context, reader *raw.Reader, out output.Folder) (output.Report, error) {
	if err := out.CheckUnedited(); err != nil {
		return output.Report{}, err
	}
	if err := out.Prepare(); err != nil {
		return output.Report{}, err
	}
	converted, err := s.Import(ctx, reader)
	if err != nil {
		return output.Report{}, err
	}
	report, files := Prove(converted, reader.Failures())
	return report, errors.Join(
		out.WriteDefinitions(files), out.WritePlan(output.PlanOf(converted)), out.WriteKeys(converted.Keys), out.WriteReport(text.Redact(report.Markdown(), converted.Secrets())),
	)
}

// Prove returns the files of an account, and a report on them. It reads the files back as `rouse
// apply` would, so that what is proved is what was written.
func Prove(converted *account.Account, failures []raw.Failure) (output.Report, []catalog.File) {
	report, files := output.Report{Account: converted, Failures: failures}, output.Definitions(converted)
	definitions, warnings, err := catalog.Empty().Apply(files, catalog.Prune{})
	if problems, invalid := errors.AsType[catalog.Problems](err); invalid {
		report.Invalid = problems
		return report, files
	}
	report.Warnings = warnings
	converted.Prove(definitions)
	return report, slices.Concat(files, output.Tests(converted, definitions))
}
