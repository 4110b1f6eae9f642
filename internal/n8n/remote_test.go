package n8n_test

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"evidence/internal/hint"
	"evidence/internal/n8n"
	"evidence/internal/n8n/n8ntest"
)

// holdings lists all that the cluster's owner can see.
func holdings(t *testing.T, cluster n8ntest.Cluster) string {
	t.Helper()
	var all []jsontext.Value
	for _, path := range []string{"workflows", "credentials", "executions", "executions?status=running"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, cluster.URL+"/api/v1/"+path, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("X-N8N-API-KEY", cluster.APIKey)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		var page struct {
			Data []jsontext.Value `json:"data"`
		}
		if err := errors.Join(json.UnmarshalRead(response.Body, &page), response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
			t.Fatal(response.Status, err)
		}
		all = append(all, page.Data...)
	}
	return fmt.Sprintf("%s", all)
}

func TestQueueMode(t *testing.T) {
	cluster := n8ntest.StartCluster(t)
	connect := func(t *testing.T) n8n.Driver {
		t.Helper()
		d, err := n8n.Connect(t.Context(), cluster.URL+"/", cluster.APIKey+"\n")
		return started(t, d, err)
	}
	// Someone else's workflow and credential, with the same names as ours.
	other := only(chain(manual))
	other.Credentials = []n8n.Credential{{ID: "key", Name: "Key", Type: "httpHeaderAuth", Data: []byte(`{"name": "a", "value": "b"}`)}}
	theirs := connect(t)
	execute(t, theirs, load(t, theirs, other)[0], n8n.Input{})
	before := holdings(t, cluster)
	wantAsBefore := func(t *testing.T, d n8n.Driver) {
		t.Helper()
		if holdings(t, cluster) == before {
			t.Fatal("the driver created nothing")
		}
		if err := d.Close(); err != nil {
			t.Error(err)
		}
		if after := holdings(t, cluster); after != before {
			t.Errorf("the instance held\n%s\nand now holds\n%s", before, after)
		}
	}

	d := connect(t)
	testEveryDriver(t, d, echo(t).URL, queue)
	testWebhooks(t, d)
	wantAsBefore(t, d)

	t.Run("cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		fixture := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { cancel() }))
		defer fixture.Close()
		d := connect(t)
		loaded := load(t, d, only(chain(manual, get("Get", fixture.URL), wait(50))))[0]
		if _, err := d.Execute(ctx, loaded, n8n.Input{}); !errors.Is(err, context.Canceled) {
			t.Errorf("Execute returned %v", err)
		}
		wantAsBefore(t, d)
	})

	t.Run("refused by n8n", func(t *testing.T) {
		d := connect(t)
		_, err := d.Load(t.Context(), only(chain(manual, node("Mail", "emailSend", 2.1, ""))))
		wantError(t, err, "Missing required credential")
		wantAsBefore(t, d)
	})

	t.Run("someone else's credential", func(t *testing.T) {
		_, err := connect(t).Load(t.Context(), only(chain(manual, get("Get", "http://shop.invalid", `"credentials": {"httpHeaderAuth": "evidence: Key"}`))))
		wantError(t, err, "credential that was not supplied")
	})

	t.Run("wrong key", func(t *testing.T) {
		_, err := n8n.Connect(t.Context(), cluster.URL, "wrong")
		wantError(t, err, "401")
		if !strings.Contains(hint.Of(err), n8n.KeyVariable) {
			t.Errorf("the hint is %q", hint.Of(err))
		}
	})
}

const testKey = "not-a-real-key"

func TestConnectBacksOffAndPages(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch n := calls.Add(1); {
		case n == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case n == 2:
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Query().Get("cursor") == "a+b=":
			fmt.Fprint(w, `{"data": [], "nextCursor": null}`)
		default:
			fmt.Fprint(w, `{"data": [{"id": 1}], "nextCursor": "a+b="}`)
		}
	}))
	defer server.Close()
	d, err := n8n.Connect(t.Context(), server.URL+"/api/v1", testKey)
	started(t, d, err)
	if calls.Load() != 4 {
		t.Errorf("made %d calls, want 4", calls.Load())
	}
}

func TestCreatingIsNeverRepeated(t *testing.T) {
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, `{}`)
	}))
	defer server.Close()
	d, err := n8n.Connect(t.Context(), server.URL, testKey)
	_, err = started(t, d, err).Load(t.Context(), only(chain(manual)))
	wantError(t, err, "502")
	if posts.Load() != 1 {
		t.Errorf("tried %d times", posts.Load())
	}
}

func TestErrorsHoldNeitherKeyNorAddress(t *testing.T) {
	elsewhere := fmt.Sprintf("http://127.0.0.1:%d", bystander(t))
	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	closed := listen(t)
	closed.Close()

	for want, address := range map[string]string{
		"400: [key] at n8n.invalid": serve(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"message": "%s at %s"}`, r.Header.Get("X-N8N-API-KEY"), r.Host)
		}),
		"307": serve(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		}),
		"invalid":          serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }),
		"cannot reach n8n": "http://" + closed.Addr().String(),
		"not a plain HTTP": "127.0.0.1:5678",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, err := n8n.Connect(t.Context(), address, testKey)
			wantError(t, err, want)
			if all := fmt.Sprint(err, hint.Of(err)); strings.Contains(all, testKey) || strings.Contains(all, "127.0.0.1") {
				t.Errorf("the error gives something away: %s", all)
			}
		})
	}
}
