// Package serverless wires the engine to DynamoDB, Step Functions and SES, and
// holds the handlers of the functions that template.yaml deploys.
package serverless

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"rouse/shared/engine/intake"

	"github.com/aws/aws-lambda-go/lambda"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	awsses "github.com/aws/aws-sdk-go-v2/service/ses"

	"rouse/infra/channels"
	"rouse/infra/dynamo"
	"rouse/infra/remote"
	"rouse/infra/safehttp"
	"rouse/infra/ses"
	"rouse/infra/simulator"
	"rouse/infra/stepfunctions"
	"rouse/shared/engine"
	"rouse/shared/promotion"
)

const (
	// syncEvery sets most of the bill, since agents poll all day.
	syncEvery = 30 * time.Second
	// lastWords is kept back from a function's timeout, to answer and to log.
	lastWords = 2 * time.Second
)

// A Function is one Lambda process, which handles one event at a time.
type Function struct {
	stack   string
	table   string
	pingURL string
	alarms  alarmIntake
	records *dynamodb.Client
	config  engine.Config
	log     *slog.Logger

	// These are made by the first event that finds the store reachable.
	engine *engine.Engine
	tally  *intake.Tally
	api    http.Handler
}

// A Handler handles one kind of event.
type Handler[Event, Answer any] func(f *Function, ctx context.Context, event Event) (Answer, error)

// Start runs a function, configured by its environment. It does not return.
func Start[Event, Answer any](handle Handler[Event, Answer]) {
	log := newLog(os.Stdout)
	f, err := newFunction(log)
	if err != nil {
		log.Error("cannot start", "error", err)
		os.Exit(1)
	}
	lambda.Start(func(ctx context.Context, event Event) (Answer, error) {
		deadline, _ := ctx.Deadline()
		ctx, cancel := context.WithDeadline(ctx, deadline.Add(-lastWords))
		defer cancel()
		return handle(f, ctx, event)
	})
}

// newFunction calls no service, so only a wrong configuration can fail it.
func newFunction(log *slog.Logger) (*Function, error) {
	var missing []string
	setting := func(name string) string {
		if os.Getenv(name) == "" {
			missing = append(missing, name)
		}
		return os.Getenv(name)
	}
	f := &Function{stack: setting("ROUSE_STACK"), table: setting("ROUSE_TABLE"), pingURL: os.Getenv("ROUSE_PING_URL"), log: log}
	f.alarms = alarmIntake{source: os.Getenv("ROUSE_CLOUDWATCH_SOURCE"), topic: os.Getenv("ROUSE_CLOUDWATCH_TOPIC")}
	f.config = engine.Config{
		PublicURL: setting("ROUSE_PUBLIC_URL"), Fallback: setting("ROUSE_FALLBACK"), Unit: os.Getenv("ROUSE_UNIT"),
		Poster: channels.New(), Simulator: simulator.Player{}, SyncEvery: syncEvery, Log: log,
		Remotes: remote.New(safehttp.Client(promotion.CallTimeout)),
	}
	machine, from, configurationSet := setting("ROUSE_MACHINE"), setting("ROUSE_FROM"), setting("ROUSE_CONFIGURATION_SET")
	if len(missing) > 0 {
		return nil, fmt.Errorf("the environment lacks %s; template.yaml sets them", strings.Join(missing, ", "))
	}

	account, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		return nil, err
	}
	f.records = dynamodb.NewFromConfig(account)
	f.config.Alarm = stepfunctions.NewAlarm(account, machine)
	f.config.Mailer, err = ses.New(awsses.NewFromConfig(account, freshConnections), from, configurationSet)
	return f, err
}

// freshConnections is for calls that are not repeated at once. A connection that
// is kept while the process is frozen may be dead when it thaws.
func freshConnections(options *awsses.Options) {
	options.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.DisableKeepAlives = true })
}

// open returns the engine. A failure is not remembered, so the next event tries
// again.
func (f *Function) open(ctx context.Context) (*engine.Engine, error) {
	if f.engine == nil {
		records, err := dynamo.Open(ctx, f.records, f.table)
		if err != nil {
			return nil, err
		}
		f.config.Store = records
		f.engine = engine.New(f.config)
		f.tally = f.engine.Intake.Tally
	}
	return f.engine, nil
}
