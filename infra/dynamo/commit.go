package dynamo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"rouse/shared/store"
)

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	if err := store.Validate(writes); err != nil || len(writes) == 0 {
		return err
	}
	if len(writes) == 1 && writes[0].Op == store.Check {
		return s.check(ctx, writes[0].Item.Key, writes[0].Expected)
	}
	token, inDoubt := rand.Text(), false
	err := withRetries(ctx, func(ctx context.Context) error {
		err := s.write(ctx, writes, token)
		if unanswered(err) {
			// The same token makes DynamoDB apply a transaction once.
			inDoubt = true
		} else if !inDoubt {
			token = rand.Text()
		}
		return err
	})
	switch {
	case transactionConflict(err) && !inDoubt:
		// Many members that check one group can outlast the retries. Nothing was
		// written, so the caller may go on trying for as long as it has.
	case !conditionFailed(err):
		return err
	case inDoubt:
		return s.findOwnWrite(ctx, writes)
	}
	return store.ErrConflict
}

func (s *Store) check(ctx context.Context, key store.Key, expected store.Version) error {
	item, err := s.Get(ctx, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if item.Version != expected {
		return store.ErrConflict
	}
	return nil
}

// findOwnWrite explains a failed condition that followed a lost answer, since
// the commit may have conflicted with itself. Without proof it cannot say
// ErrConflict, which promises that nothing was written.
func (s *Store) findOwnWrite(ctx context.Context, writes []store.Write) error {
	for _, w := range writes {
		if w.Op != store.Put {
			continue
		}
		if err := s.check(ctx, w.Item.Key, w.Item.Version); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	return fmt.Errorf("DynamoDB's answer to a write of %s was lost, and the item has changed since", writes[0].Item.Key)
}

// write makes one attempt. A single item needs no transaction, which would cost
// twice as much.
func (s *Store) write(ctx context.Context, writes []store.Write, token string) (err error) {
	first := writes[0]
	condition, names, values := conditionOf(first.Expected)
	switch {
	case len(writes) > 1:
		_, err = s.client.TransactWriteItems(ctx, s.transaction(writes, token), noRetries)
	case first.Op == store.Put:
		_, err = s.client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: s.table, Item: encode(first.Item),
			ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}, noRetries)
	default:
		_, err = s.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: s.table, Key: keyAttributes(first.Item.Key),
			ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}, noRetries)
	}
	return err
}

func (s *Store) transaction(writes []store.Write, token string) *dynamodb.TransactWriteItemsInput {
	actions := make([]types.TransactWriteItem, len(writes))
	for i, w := range writes {
		condition, names, values := conditionOf(w.Expected)
		switch w.Op {
		case store.Put:
			actions[i].Put = &types.Put{
				TableName: s.table, Item: encode(w.Item),
				ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
			}
		case store.Delete:
			actions[i].Delete = &types.Delete{
				TableName: s.table, Key: keyAttributes(w.Item.Key),
				ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
			}
		case store.Check:
			actions[i].ConditionCheck = &types.ConditionCheck{
				TableName: s.table, Key: keyAttributes(w.Item.Key),
				ConditionExpression: condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
			}
		}
	}
	return &dynamodb.TransactWriteItemsInput{TransactItems: actions, ClientRequestToken: &token}
}

func conditionOf(expected store.Version) (condition *string, names map[string]string, values attributes) {
	if expected == store.Any {
		return nil, nil, nil
	}
	names = map[string]string{"#version": versionAttr}
	if expected == store.Absent {
		return new("attribute_not_exists(#version)"), names, nil
	}
	return new("#version = :expected"), names, attributes{":expected": versionValue(expected)}
}

func conditionFailed(err error) bool {
	_, ok := errors.AsType[*types.ConditionalCheckFailedException](err)
	return ok || cancelledFor(err, "ConditionalCheckFailed")
}

// transactionConflict reports that another transaction was using one of the items.
func transactionConflict(err error) bool {
	_, ok := errors.AsType[*types.TransactionConflictException](err)
	return ok || cancelledFor(err, "TransactionConflict")
}

// cancelledFor reports whether err cancels a transaction for one of the codes.
func cancelledFor(err error, codes ...string) bool {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	return ok && slices.ContainsFunc(cancelled.CancellationReasons, func(reason types.CancellationReason) bool {
		return slices.Contains(codes, aws.ToString(reason.Code))
	})
}
