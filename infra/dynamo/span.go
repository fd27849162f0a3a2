package dynamo

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"rouse/shared/store"
	"rouse/shared/text"
)

// A span is a run of sort keys in one partition of an index.
type span struct {
	index     index
	partition string
	// low and high are inclusive, as in DynamoDB's only condition with two ends.
	// An empty low is open.
	low, high string
	// except is an end that does not belong to the span.
	except     string
	descending bool
	limit      int
}

func spanOf(index index, partition string, r store.Range) span {
	// A cursor or prefix may be any text, and DynamoDB limits a bound to 1,024
	// bytes. Cutting it well past the longest stored key changes no comparison.
	prefix, after := text.Cut(r.Prefix, 2*store.MaxSortBytes), text.Cut(r.After, 2*store.MaxSortBytes)
	pastAll := strings.Repeat(string(utf8.MaxRune), store.MaxSortBytes/utf8.UTFMax+1)
	s := span{index: index, partition: partition, low: prefix, high: prefix + pastAll, except: after, descending: r.Descending, limit: r.Limit}
	switch {
	case after == "":
	case r.Descending:
		s.high = min(s.high, after)
	default:
		s.low = max(s.low, after)
	}
	return s
}

// read follows pages until it has the span's limit or the span ends.
func (s *Store) read(ctx context.Context, span span) ([]attributes, error) {
	if span.low > span.high || !storable(span.partition, store.MaxPartitionBytes) {
		return nil, nil
	}
	const mostRowsPerPage = 10_000
	input := span.query(s.table)
	var rows []attributes
	for len(rows) < span.limit {
		input.Limit = new(int32(min(span.limit-len(rows), mostRowsPerPage)))
		if span.except != "" && input.ExclusiveStartKey == nil {
			*input.Limit++
		}
		page, err := call(ctx, s.client.Query, input)
		if err != nil {
			return nil, err
		}
		for _, row := range page.Items {
			if attributes(row).text(span.index.sort) != span.except && len(rows) < span.limit {
				rows = append(rows, row)
			}
		}
		input.ExclusiveStartKey = page.LastEvaluatedKey
		if len(page.LastEvaluatedKey) == 0 {
			break
		}
	}
	return rows, nil
}

func (s span) query(table *string) *dynamodb.QueryInput {
	input := &dynamodb.QueryInput{
		TableName:                 table,
		KeyConditionExpression:    new("#partition = :partition AND #sort <= :high"),
		ExpressionAttributeNames:  map[string]string{"#partition": s.index.partition, "#sort": s.index.sort},
		ExpressionAttributeValues: attributes{":partition": stringValue(s.partition), ":high": stringValue(s.high)},
		ScanIndexForward:          new(!s.descending),
	}
	if s.low != "" {
		input.KeyConditionExpression = new("#partition = :partition AND #sort BETWEEN :low AND :high")
		input.ExpressionAttributeValues[":low"] = stringValue(s.low)
	}
	if s.index == tableIndex {
		input.ConsistentRead = new(true)
	} else {
		input.IndexName = &s.index.name
	}
	return input
}
