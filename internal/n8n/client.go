package n8n

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"evidence/internal/hint"
	"evidence/internal/text"
)

const (
	maxResponse = 256 << 20
	callLimit   = 2 * time.Minute // for one call to the API
	callTries   = 7
	firstPause  = 100 * time.Millisecond // between tries; it doubles
	longestWait = time.Minute            // whatever Retry-After says

	// hiddenHost stands for the instance's address in errors and results.
	hiddenHost = "n8n.invalid"
)

// client talks to one n8n. Its errors hold neither the address nor the key.
type client struct {
	base *url.URL
	key  string
	http *http.Client
}

func newClient(base *url.URL, key string, proxy func(*http.Request) (*url.URL, error)) *client {
	return &client{base, key, &http.Client{
		// Idle connections go before n8n's five seconds are up, or a request could cross with the close.
		Transport: &http.Transport{Proxy: proxy, MaxIdleConnsPerHost: 256, IdleConnTimeout: 2 * time.Second},
		// A redirect would take the key elsewhere, and from a webhook it is the answer.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// statusError is an answer from the API other than success.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string { return fmt.Sprintf("n8n answered %d: %s", e.status, e.message) }

func hasStatus(err error, status int) bool {
	answer, ok := errors.AsType[*statusError](err)
	return ok && answer.status == status
}

// call makes a call to the public API, and decodes the answer into result unless
// that is nil. It backs off and tries again where that cannot do a thing twice.
func (c *client) call(ctx context.Context, method, path string, body, result any) error {
	var content []byte
	if body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			return err
		}
	}
	repeatable := method != http.MethodPost
	for try := 1; ; try++ {
		response, err := c.callOnce(ctx, method, path, content)
		if err == nil && response.Status/100 == 2 {
			if result == nil {
				return nil
			}
			return hint.With(json.Unmarshal(response.Body, result, lenient), "check that the address is that of an n8n")
		}
		again := repeatable
		if err == nil {
			again = response.Status == http.StatusTooManyRequests || repeatable && response.Status/100 == 5
			err = c.refusal(response)
		}
		if !again || try == callTries {
			return err
		}
		if err := pause(ctx, backOff(try, response)); err != nil {
			return err
		}
	}
}

func (c *client) callOnce(ctx context.Context, method, path string, content []byte) (*Response, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.base.String()+"/api/v1/"+path, bytes.NewReader(content))
	if err != nil {
		return nil, c.hide(err)
	}
	request.Header.Set("X-N8N-API-KEY", c.key)
	if content != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return c.send(request)
}

// send makes one request and reads all of the response.
func (c *client) send(request *http.Request) (*Response, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, cmp.Or(context.Cause(request.Context()), c.hide(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
	if err != nil {
		return nil, cmp.Or(context.Cause(request.Context()), c.hide(err))
	}
	return &Response{response.StatusCode, response.Header, body}, nil
}

func (c *client) refusal(response *Response) error {
	var answer struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(response.Body, &answer) // a proxy's page has no message
	message := strings.Join(strings.Fields(cmp.Or(answer.Message, http.StatusText(response.Status))), " ")
	return &statusError{response.Status, text.Printable(c.conceal(message))}
}

var errUnreachable = errors.New("cannot reach n8n")

// hide keeps the reason for a failed request, and drops where it went.
func (c *client) hide(err error) error {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New("looking up its name: " + lookup.Err)
	} else if socket, ok := errors.AsType[*net.OpError](err); ok {
		err = socket.Err
	} else if _, ok := errors.AsType[x509.HostnameError](err); ok {
		err = errors.New("its certificate is for another name")
	}
	return fmt.Errorf("%w: %s", errUnreachable, c.conceal(err.Error()))
}

func (c *client) conceal(message string) string {
	return strings.NewReplacer(c.key, "[key]", c.base.Host, hiddenHost, c.base.Hostname(), hiddenHost).Replace(message)
}

// backOff is the pause after a failed try, whose response may be nil.
func backOff(try int, response *Response) time.Duration {
	wait := firstPause << (try - 1)
	if response != nil {
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
			wait = max(wait, time.Duration(seconds)*time.Second)
		}
	}
	return min(wait, longestWait)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
