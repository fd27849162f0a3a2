package gateway

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/awslabs/aws-lambda-go-api-proxy/core"
)

func TestAnswerThatLambdaCannotCarryIsExplained(t *testing.T) {
	for _, c := range []struct {
		name, body string
		status     int
		says       string
	}{
		{"fits", strings.Repeat("<", 5<<20), http.StatusOK, "<<<"},
		{"too long", strings.Repeat("x", 6<<20), http.StatusUnprocessableEntity, "over the 6 MB"},
		{"too long once quoted", strings.Repeat(`"`, 4<<20), http.StatusUnprocessableEntity, "over the 6 MB"},
	} {
		w := core.NewProxyResponseWriterV2()
		_, _ = io.WriteString(w, c.body)
		if answer, err := answerOf(w); err != nil || answer.StatusCode != c.status || !strings.Contains(answer.Body, c.says) {
			t.Errorf("%s: got %d %.80q, %v", c.name, answer.StatusCode, answer.Body, err)
		}
	}
}
