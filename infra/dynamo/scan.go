package dynamo

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"rouse/shared/store"
)

// scanPage keeps a page within one attempt's time on a slow connection.
const scanPage = 250

// Scan is a store.Scan. Each item is as last committed when it is reached, so
// together they are not a consistent snapshot.
func (s *Store) Scan(ctx context.Context, visit func(store.Item) error) error {
	input := &dynamodb.ScanInput{TableName: s.table, ConsistentRead: new(true), Limit: new(int32(scanPage))}
	for {
		page, err := call(ctx, s.client.Scan, input)
		if err != nil {
			return fmt.Errorf("scanning DynamoDB table %s: %w", *s.table, err)
		}
		for _, row := range page.Items {
			item, err := attributes(row).item()
			if err == nil && item.Key != formatKey() {
				err = visit(item)
			}
			if err != nil {
				return err
			}
		}
		input.ExclusiveStartKey = page.LastEvaluatedKey
		if len(page.LastEvaluatedKey) == 0 {
			return nil
		}
	}
}
