package runner

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"evidence/internal/workflow"
	"evidence/schema"
)

func TestPacer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, begun := newPacer(ServerDriver), time.Now()
		var underWay func()
		for range starting {
			underWay, _ = p.admit(t.Context())
		}
		underWay()
		underWay() // a second request frees no second place
		if _, _ = p.admit(t.Context()); time.Since(begun) != 0 {
			t.Error("a request did not make room")
		}

		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := p.admit(ended); err == nil {
			t.Error("admitted beyond the limit")
		}
		if _, _ = p.admit(t.Context()); time.Since(begun) != startLimit {
			t.Errorf("trials without a request held the next back for %v", time.Since(begun))
		}
	})
}

func TestLoadIsBlamedOnlyForUnexplainedTime(t *testing.T) {
	w, err := workflow.Parse([]byte(`{"nodes": [{"name": "A", "type": "n8n-nodes-base.httpRequest", "typeVersion": 4,
		"retryOnFail": true, "waitBetweenTries": 100, "parameters": {"options": {"timeout": 300}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	setting := schema.Setting{HTTP: map[string][]schema.Reply{"*": {{DelayMS: 800}, {}}}}
	id := observation("slow_once")

	// The script explains one timeout and the waits: 400 ms of two requests, 500 of three.
	for _, test := range []struct {
		requests, durationMS int
		want                 bool
	}{{2, 420, false}, {2, 690, false}, {3, 810, true}} {
		o := &observed{run: schema.Run{Observation: id, DurationMS: test.durationMS}}
		for i := range test.requests {
			o.ledger.Requests = append(o.ledger.Requests, schema.Request{Target: "GET localhost/", Attempt: i + 1})
		}
		o.strained = strained(w.Node("A"), setting, o)
		notes := newNotes()
		notes.note(o)

		for blame, summary := range map[string]schema.Summary{
			"load on this machine": {Mismatches: []schema.Mismatch{{Observation: id}}},
			"do not adopt":         {State: schema.Exploratory},
		} {
			var said strings.Builder
			if notes.WriteWarnings(&said, &summary); strings.Contains(said.String(), blame) != test.want {
				t.Errorf("%+v: said %q", test, said.String())
			}
		}
		var said strings.Builder
		notes.WriteWarnings(&said, &schema.Summary{Mismatches: []schema.Mismatch{{Observation: id}, {Observation: observation("other")}}})
		if said.Len() > 0 {
			t.Errorf("%+v: load cannot explain the other mismatch, but said %q", test, said.String())
		}
	}
}
