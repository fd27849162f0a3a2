// Package dynamo keeps the records in one DynamoDB table, which template.yaml
// defines.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"rouse/shared/store"
)

// A Store is a store.Store on a DynamoDB table.
type Store struct {
	client *dynamodb.Client
	table  *string
}

var _ store.Store = (*Store)(nil)

// Open returns the store in an existing table. It marks the table with this
// format version, and fails with store.ErrNewerFormat on a later one.
func Open(ctx context.Context, client *dynamodb.Client, table string) (*Store, error) {
	return open(ctx, client, table, true)
}

// OpenUsed is Open for a reader: it writes nothing, and refuses a new table.
func OpenUsed(ctx context.Context, client *dynamodb.Client, table string) (*Store, error) {
	return open(ctx, client, table, false)
}

func open(ctx context.Context, client *dynamodb.Client, table string, toWrite bool) (*Store, error) {
	s := &Store{client: client, table: &table}
	if err := s.checkFormat(ctx, toWrite); err != nil {
		return nil, fmt.Errorf("opening DynamoDB table %s: %w", table, err)
	}
	return s, nil
}

func formatKey() store.Key { return store.Key{Partition: "#store", Sort: "format"} }

func (s *Store) checkFormat(ctx context.Context, toWrite bool) error {
	format, version, err := s.readFormat(ctx)
	switch {
	case err != nil:
		return err
	case format > store.Format:
		return fmt.Errorf("%w: its format is %d, and this release reads up to %d", store.ErrNewerFormat, format, store.Format)
	case format == 0 && !toWrite:
		return errors.New("it holds no records of Rouse")
	case format == store.Format || !toWrite:
		return nil
	}
	mark := store.Item{Key: formatKey(), Version: store.NewVersion(), Value: []byte(strconv.Itoa(store.Format))}
	err = s.Commit(ctx, []store.Write{{Op: store.Put, Item: mark, Expected: version}})
	if errors.Is(err, store.ErrConflict) {
		return s.checkFormat(ctx, toWrite)
	}
	return err
}

// readFormat returns 0 for a new table.
func (s *Store) readFormat(ctx context.Context) (int, store.Version, error) {
	mark, err := s.Get(ctx, formatKey())
	if errors.Is(err, store.ErrNotFound) {
		return 0, store.Absent, nil
	}
	if err != nil {
		return 0, store.Absent, err
	}
	format, err := strconv.Atoi(string(mark.Value))
	if err != nil {
		return 0, store.Absent, fmt.Errorf("reading the format version: %w", err)
	}
	return format, mark.Version, nil
}
