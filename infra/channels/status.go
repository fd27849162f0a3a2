package channels

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// A statusReader returns the HTTP status that an answer stands for, or zero if its own
// is right. Several services report failures in the body of a 200, or a rate limit in a 400.
type statusReader func(answer) int

// apiStatus is for every service with a known API, none of which answers with a web
// page. Such a page comes from a sign-in proxy, or from a chat's own site at a wrong path.
func apiStatus(a answer) int {
	if a.status/100 == 2 && bytes.HasPrefix(bytes.TrimSpace(a.body), []byte("<")) {
		return a.unconfirmed()
	}
	return 0
}

// ownStatus is for a program, whose body may hold anything.
func ownStatus(a answer) int { return a.status }

func slackStatus(a answer) int {
	switch fieldsOf[struct{ Error string }](a).Error {
	case "ratelimited", "rate_limited":
		return http.StatusTooManyRequests
	case "internal_error", "fatal_error", "service_unavailable", "request_timeout":
		return http.StatusServiceUnavailable
	}
	return 0
}

func telegramStatus(a answer) int {
	said := fieldsOf[struct {
		OK   bool
		Code int `json:"error_code"`
	}](a)
	if a.status/100 == 2 && !said.OK {
		return cmp.Or(said.Code, a.unconfirmed())
	}
	return 0
}

func larkStatus(a answer) int {
	const badRequest, flowControl, internalError = 9499, 11232, 2200
	said := fieldsOf[struct {
		Code int
		Msg  string
	}](a)
	switch {
	case said.Code == flowControl, said.Code == badRequest && strings.Contains(strings.ToLower(said.Msg), "too many"):
		return http.StatusTooManyRequests
	case said.Code == internalError:
		return http.StatusInternalServerError
	}
	return 0
}

func weComStatus(a answer) int {
	const busy, tooOften, tooManyAtOnce = -1, 45009, 45033
	switch fieldsOf[struct{ ErrCode int }](a).ErrCode {
	case tooOften, tooManyAtOnce:
		return http.StatusTooManyRequests
	case busy:
		return http.StatusServiceUnavailable
	}
	return 0
}

var teamsFailure = regexp.MustCompile(`Teams endpoint returned HTTP error ([45]\d\d)`)

func teamsStatus(a answer) int {
	found := teamsFailure.FindSubmatch(a.body)
	if found == nil {
		return 0
	}
	status, _ := strconv.Atoi(string(found[1]))
	return status
}

func rocketChatStatus(a answer) int {
	said := fieldsOf[struct {
		Success *bool
		Error   string
	}](a)
	switch {
	case strings.Contains(said.Error, "error-too-many-requests"):
		return http.StatusTooManyRequests
	case a.status/100 == 2 && said.Success != nil && !*said.Success:
		return a.unconfirmed()
	}
	return 0
}

func pushoverStatus(a answer) int {
	if strings.Contains(fieldsOf[struct{ Info string }](a).Info, "no active devices") {
		return http.StatusGone
	}
	return 0
}
