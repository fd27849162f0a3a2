// Package sesmail makes the mailer of the functions that send mail. It is apart from
// package serverless so that the others do not link SES.
package sesmail

import (
	"net/http"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsses "github.com/aws/aws-sdk-go-v2/service/ses"

	"rouse/infra/serverless"
	"rouse/infra/ses"
)

// New returns the function's mailer.
func New(f *serverless.Function) (*ses.Mailer, error) {
	return ses.New(awsses.NewFromConfig(f.Account, freshConnections), f.From, f.ConfigurationSet)
}

// freshConnections is for calls that are not repeated at once. A connection that
// is kept while the process is frozen may be dead when it thaws.
func freshConnections(options *awsses.Options) {
	options.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.DisableKeepAlives = true })
}
