package emulator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Where the emulators pretend to be.
const (
	Region  = "us-east-1"
	Account = "000000000000"
)

// An Endpoint is the loopback URL of something that emulates AWS.
type Endpoint string

// Kumo starts kumo, which handles concurrent calls and runs functions, but validates little.
func Kumo(t T) Endpoint {
	t.Helper()
	port := freePort(t)
	env := []string{"KUMO_HOST=127.0.0.1", "KUMO_PORT=" + port, "KUMO_LOG_LEVEL=warn"}
	return awaitPort(t, port, launch(t, newTranscript(t, "kumo"), env, Tool(t, "bin/kumo")))
}

// Moto starts moto, which refuses invalid requests as AWS does, but must get
// them one at a time.
func Moto(t T) Endpoint {
	t.Helper()
	port := freePort(t)
	// MOTO_PORT is where it invokes a machine's Tasks.
	env := append(Endpoint("http://127.0.0.1:"+port).Environment("moto"), "MOTO_PORT="+taskPort, "MOTO_ACCOUNT_ID="+Account)
	args := []string{Path(t, "e2e/emulator/run_moto.py"), "--host", "127.0.0.1", "--port", port}
	ended := launch(t, newTranscript(t, "moto"), env, Tool(t, "python/bin/python"), args...)
	return awaitPort(t, port, ended)
}

func awaitPort(t T, port string, ended <-chan struct{}) Endpoint {
	t.Helper()
	Await(t, "an emulator to listen", func() bool {
		select {
		case <-ended:
			t.Fatalf("the emulator did not start")
		default:
		}
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
	return Endpoint("http://127.0.0.1:" + port)
}

// Config returns the SDK's settings for the endpoint. The caller's name is its
// dummy access key, by which a Proxy knows it.
func (e Endpoint) Config(caller string) aws.Config {
	return aws.Config{
		Region:       Region,
		BaseEndpoint: new(string(e)),
		Credentials:  credentials.NewStaticCredentialsProvider(caller, "dummy", ""),
	}
}

// Environment is Config for another process.
func (e Endpoint) Environment(caller string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + string(e), "AWS_REGION=" + Region, "AWS_DEFAULT_REGION=" + Region,
		"AWS_ACCESS_KEY_ID=" + caller, "AWS_SECRET_ACCESS_KEY=dummy", "AWS_EC2_METADATA_DISABLED=true",
	}
}

// CreateTable makes a new table as template.yaml defines it, and returns its
// name.
func (e Endpoint) CreateTable(t T) string {
	t.Helper()
	return e.createTable(t, ReadTemplate(t, nil), "Table")
}

func (e Endpoint) createTable(t T, template *Template, id string) string {
	t.Helper()
	var definition dynamodb.CreateTableInput
	template.Properties(id, &definition)
	definition.TableName = new(template.Name(id))
	_, err := dynamodb.NewFromConfig(e.Config(Harness)).CreateTable(t.Context(), &definition)
	// The name is random, so a table that is there already was made by an earlier
	// attempt of this call, whose answer was lost.
	if _, made := errors.AsType[*types.ResourceInUseException](err); !made {
		must(t, err)
	}
	return *definition.TableName
}

// forward passes requests on to the endpoint.
func (e Endpoint) forward() *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(string(e), "http://")})
			r.Out.Header.Del("Accept-Encoding")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
}

// post calls a service for which the project has no SDK client.
func (e Endpoint) post(service, path, contentType string, body []byte) ([]byte, http.Header, error) {
	request, err := http.NewRequest(http.MethodPost, string(e)+path, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("User-Agent", "api/"+service+"#1")
	request.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/20260101/%s/%s/aws4_request", Harness, Region, service))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("POST %s: %s: %s", path, response.Status, answer)
	}
	return answer, response.Header, err
}

// An object is the body of a request to an emulator.
type object map[string]any

// create posts a resource and returns the emulator's description of it.
func (e Endpoint) create(t T, service, path string, resource object) object {
	t.Helper()
	body, err := json.Marshal(resource)
	must(t, err)
	answer, _, err := e.post(service, path, "application/json", body)
	must(t, err)
	var created object
	must(t, json.Unmarshal(answer, &created))
	return created
}
