package dynamo

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const (
	// attemptTimeout gives up on a connection that died while a function was
	// frozen, in time to try another.
	attemptTimeout = 3 * time.Second
	callTimeout    = 10 * time.Second
	maxAttempts    = 10
	firstBackoff   = 25 * time.Millisecond
	maxBackoff     = time.Second
)

// An operation is a method of the DynamoDB client.
type operation[In, Out any] func(context.Context, *In, ...func(*dynamodb.Options)) (*Out, error)

// call makes a read, with retries.
func call[In, Out any](ctx context.Context, op operation[In, Out], input *In) (out *Out, err error) {
	err = withRetries(ctx, func(ctx context.Context) (err error) {
		out, err = op(ctx, input, noRetries)
		return err
	})
	return out, err
}

// noRetries turns the SDK's retries off. They skip transaction conflicts, and they
// hide whether an earlier attempt at a write may have happened.
func noRetries(options *dynamodb.Options) { options.Retryer = aws.NopRetryer{} }

func withRetries(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for made := 1; ; made++ {
		attemptCtx, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := attempt(attemptCtx)
		cancel()
		if err == nil || made == maxAttempts || (!transient(err) && !unanswered(err)) {
			return err
		}
		select {
		case <-time.After(rand.N(min(firstBackoff<<made, maxBackoff))):
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		}
	}
}

// transient reports that DynamoDB did nothing, for a temporary reason.
func transient(err error) bool {
	if conditionFailed(err) {
		return false
	}
	return transactionConflict(err) || cancelledFor(err, "ThrottlingError", "ProvisionedThroughputExceeded") ||
		retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

// unanswered reports that a request may or may not have been carried out.
func unanswered(err error) bool {
	if _, ok := errors.AsType[*types.TransactionInProgressException](err); ok {
		return true
	}
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		// Below 400, the answer never came or broke off.
		status := response.HTTPStatusCode()
		return status < http.StatusBadRequest || status >= http.StatusInternalServerError
	}
	_, unsent := errors.AsType[*smithyhttp.RequestSendError](err)
	return unsent || errors.Is(err, context.DeadlineExceeded)
}
