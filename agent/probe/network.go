package probe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"rouse/shared/protocol"
	"rouse/shared/text"
)

const (
	maxBodyBytes   = 1 << 20
	shownBodyBytes = 2 << 10
)

func connect(ctx context.Context, check protocol.Check) Result {
	ctx, cancel := withTimeout(ctx, check.Timeout.Duration())
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", check.Socket)
	if err != nil {
		return newResult(protocol.Fail, "cannot connect to %s: %v", check.Socket, plainCause(ctx, err))
	}
	connection.Close()
	return newResult(protocol.Pass, "%s accepts connections", check.Socket)
}

// httpClient keeps no connection, since an old one may still work when a server no
// longer accepts new ones.
var httpClient = &http.Client{Transport: &http.Transport{Proxy: proxyUnlessLocal, DisableKeepAlives: true, ForceAttemptHTTP2: true}}

// proxyUnlessLocal knows more names for this machine than package http does.
func proxyUnlessLocal(request *http.Request) (*url.URL, error) {
	host := strings.TrimSuffix(strings.ToLower(request.URL.Hostname()), ".")
	if strings.HasSuffix("."+host, ".localhost") || net.ParseIP(host).IsUnspecified() {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}

func fetch(ctx context.Context, check protocol.Check) Result {
	ctx, cancel := withTimeout(ctx, check.Timeout.Duration())
	defer cancel()
	pattern, patternErr := regexp.Compile(check.Pattern)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, check.HTTP, nil)
	if err := cmp.Or(patternErr, err); err != nil {
		return newResult(protocol.Unknown, "%v", err)
	}
	request.Header.Set("User-Agent", "Rouse check")
	response, err := httpClient.Do(request)
	if err != nil {
		return newResult(protocol.Fail, "cannot get %s: %v", check.HTTP, plainCause(ctx, err))
	}
	defer response.Body.Close()
	return responseResult(ctx, response, pattern)
}

func responseResult(ctx context.Context, response *http.Response, pattern *regexp.Regexp) Result {
	result := newResult(protocol.Pass, "%s answered %.100s", response.Request.URL.Redacted(), response.Status)
	successful := response.StatusCode/100 == 2
	if successful && pattern.String() == "" {
		return result
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	body := strings.TrimSpace(strings.TrimPrefix(string(content), byteOrderMark))
	switch {
	case !successful:
	case pattern.MatchString(body):
		return result
	case err != nil:
		result.Reason += ", but its body broke off: " + plainCause(ctx, err).Error()
	case len(content) == maxBodyBytes:
		result.Reason += ", but the first 1 MiB of its body does not match " + pattern.String()
	default:
		result.Reason += ", but its body does not match " + pattern.String()
	}
	result.Status, result.Output = protocol.Fail, text.Cut(body, shownBodyBytes)
	return result
}

// plainCause leaves out the address, which the caller names.
func plainCause(ctx context.Context, err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		err = failed.Err
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return cmp.Or(context.Cause(ctx), err)
}
