// Package archive is the format of a backup: gzipped lines of JSON, first a
// header, then one line for each record, then their count. It is the same for
// every store.
package archive

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"time"

	"rouse/shared/store"
)

const (
	kind = "RouseBackup"
	// maxLine holds the largest item in base64.
	maxLine = 2 * store.MaxItemBytes
)

var (
	// ErrForeign means that a file is something else.
	ErrForeign = errors.New("this is not a backup of Rouse")
	// ErrDamaged means that a backup is not as it was written.
	ErrDamaged = errors.New("the backup is cut short or damaged")
)

// A Summary describes a backup.
type Summary struct {
	ID      string    `json:"id"`
	Format  int       `json:"format"`
	TakenAt time.Time `json:"takenAt"`
	Records int       `json:"records,omitzero"`
}

type header struct {
	Kind string `json:"kind"`
	Summary
}

// A line is a record or, with Total, the end.
type line struct {
	Partition string    `json:"partition,omitzero"`
	Sort      string    `json:"sort,omitzero"`
	Value     []byte    `json:"value,omitzero"`
	WakeAt    time.Time `json:"wakeAt,omitzero"`
	SendAt    time.Time `json:"sendAt,omitzero"`
	List      string    `json:"list,omitzero"`
	Rank      string    `json:"rank,omitzero"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	Total     *int      `json:"total,omitzero"`
}

func lineOf(i store.Item) line {
	return line{
		Partition: i.Key.Partition, Sort: i.Key.Sort, Value: i.Value,
		WakeAt: i.WakeAt, SendAt: i.SendAt, List: i.List, Rank: i.Rank, ExpiresAt: i.ExpiresAt,
	}
}

func (l line) item() store.Item {
	return store.Item{
		Key: store.Key{Partition: l.Partition, Sort: l.Sort}, Version: store.NewVersion(), Value: l.Value,
		WakeAt: l.WakeAt, SendAt: l.SendAt, List: l.List, Rank: l.Rank, ExpiresAt: l.ExpiresAt,
	}
}

// Write streams the records to w.
func Write(ctx context.Context, w io.Writer, records store.Scan) (Summary, error) {
	buffered := bufio.NewWriter(w)
	compressor := gzip.NewWriter(buffered)
	lines := json.NewEncoder(compressor)
	summary := Summary{ID: rand.Text(), Format: store.Format, TakenAt: time.Now().UTC().Truncate(time.Second)}
	if err := lines.Encode(header{kind, summary}); err != nil {
		return Summary{}, err
	}
	if err := records(ctx, func(item store.Item) error {
		summary.Records++
		return lines.Encode(lineOf(item))
	}); err != nil {
		return Summary{}, err
	}
	return summary, errors.Join(lines.Encode(line{Total: &summary.Records}), compressor.Close(), buffered.Flush())
}

// An Archive is a backup that has been read to its end and found whole.
type Archive struct {
	Summary
	file io.ReaderAt
}

// Open checks a backup. It fails with ErrForeign, ErrDamaged or store.ErrNewerFormat.
func Open(ctx context.Context, file io.ReaderAt) (*Archive, error) {
	summary, err := read(ctx, file, func(store.Item) error { return nil })
	if err != nil {
		return nil, err
	}
	return &Archive{Summary: summary, file: file}, nil
}

// Scan is a store.Scan. The items have new versions.
func (a *Archive) Scan(ctx context.Context, visit func(store.Item) error) error {
	again, err := read(ctx, a.file, visit)
	if err == nil && again.ID != a.ID {
		return errors.New("the backup was replaced while it was being read")
	}
	return err
}

func read(ctx context.Context, file io.ReaderAt, visit func(store.Item) error) (Summary, error) {
	decompressor, err := gzip.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
	if errors.Is(err, gzip.ErrHeader) {
		return Summary{}, ErrForeign
	} else if err != nil {
		return Summary{}, damage(err)
	}
	lines := bufio.NewScanner(decompressor)
	lines.Buffer(nil, maxLine)
	summary, err := readHeader(lines)
	if err != nil {
		return Summary{}, err
	}
	for ctx.Err() == nil {
		next, err := readLine(lines)
		if err != nil {
			return Summary{}, damage(fmt.Errorf("after %d records: %w", summary.Records, err))
		}
		if next.Total != nil {
			return summary, readEnd(lines, summary.Records, *next.Total)
		}
		if err := visit(next.item()); err != nil {
			return Summary{}, err
		}
		summary.Records++
	}
	return Summary{}, ctx.Err()
}

func readHeader(lines *bufio.Scanner) (Summary, error) {
	var h header
	lines.Scan()
	err := json.Unmarshal(lines.Bytes(), &h)
	switch {
	case lines.Err() != nil && !errors.Is(lines.Err(), bufio.ErrTooLong):
		return Summary{}, damage(lines.Err())
	case err != nil || h.Kind != kind || h.ID == "":
		return Summary{}, ErrForeign
	case h.Format > store.Format:
		return Summary{}, fmt.Errorf("%w: it has format %d, and this release reads up to %d", store.ErrNewerFormat, h.Format, store.Format)
	}
	return h.Summary, nil
}

func readLine(lines *bufio.Scanner) (next line, err error) {
	more := lines.Scan()
	if err := lines.Err(); err != nil {
		return next, err
	}
	if !more {
		return next, io.ErrUnexpectedEOF
	}
	if err := json.Unmarshal(lines.Bytes(), &next); err != nil || next.Total != nil {
		return next, err
	}
	return next, store.Validate([]store.Write{{Op: store.Put, Item: next.item()}})
}

// readEnd also makes gzip compare its checksum.
func readEnd(lines *bufio.Scanner, records, total int) error {
	more := lines.Scan()
	switch {
	case more:
		return damage(errors.New("there is more after its end"))
	case lines.Err() != nil:
		return damage(lines.Err())
	case records != total:
		return damage(fmt.Errorf("it has %d of %d records", records, total))
	}
	return nil
}

// damage wraps err in ErrDamaged, unless the file itself could not be read.
func damage(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return fmt.Errorf("%w (%w)", ErrDamaged, err)
}
