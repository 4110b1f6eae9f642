package script

import (
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"evidence/schema"
)

func TestTheMostSpecificPatternAnswers(t *testing.T) {
	status := func(code int) []schema.Reply { return []schema.Reply{{Status: code}} }
	s := New(schema.Setting{
		HTTP: map[string][]schema.Reply{
			"*.invalid":                     status(201),
			"https://shop.invalid/orders/*": status(202),
			"POST shop.invalid/orders/*":    status(203),
			"/orders/* body~A-1":            status(204),
			"other.invalid:8443":            status(205),
			"*/token":                       status(206),
			"/订单":                           status(207),
		},
		SMTP: map[string][]schema.Reply{"*": status(250), "Fail@*": status(450)},
	})
	for target, want := range map[string]string{
		s.HTTPTarget("GET", "Shop.invalid", "/", nil):                     "201",
		s.HTTPTarget("GET", "shop.invalid:81", "/orders/1/2", nil):        "202",
		s.HTTPTarget("POST", "shop.invalid", "/orders/1", []byte("B-2")):  "203",
		s.HTTPTarget("POST", "shop.invalid", "/orders/1", []byte("[A-1")): "204",
		s.HTTPTarget("GET", "other.invalid:8443", "/x", nil):              "205",
		s.HTTPTarget("GET", "127.0.0.1", "/v1/token", nil):                "206",
		s.HTTPTarget("GET", "127.0.0.1", "/", nil):                        "refused",
		s.HTTPTarget("GET", "127.0.0.1", "/%E8%AE%A2%E5%8D%95", nil):      "207",
		ConnectionTarget("shop.invalid:5432"):                             "refused",
		SMTPTarget("fail@example.invalid"):                                "450",
		SMTPTarget("greeting"):                                            "250",
		schema.SMTPGreeting:                                               "refused", // "*" means recipients
	} {
		if got := s.Route(target).Reply(1).Label(); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

func TestRepliesComeInOrderAndTheLastRepeats(t *testing.T) {
	s := New(schema.Setting{HTTP: map[string][]schema.Reply{"*": {{Status: 429, Times: 2}, {Fault: schema.Reset}, {}}}})
	state := s.Start()
	var got []string
	for _, path := range []string{"/a", "/a", "/b", "/a", "/a", "/a"} {
		got = append(got, state.Answer(Request{Route: s.Route("GET h.invalid" + path)}).Reply.Label())
	}
	if diff := cmp.Diff([]string{"429", "429", "429", "reset", "200", "200"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestIdempotency(t *testing.T) {
	type result struct {
		Status, Record int
		KeyState       schema.KeyState
	}
	first := result{201, 1, schema.KeyStored}
	for name, c := range map[string]struct {
		rules  *schema.Idempotency
		second Request
		want   [2]result
	}{
		"not honoured":  {nil, Request{Key: 1}, [2]result{{201, 1, schema.KeyIgnored}, {201, 2, schema.KeyIgnored}}},
		"same key":      {&schema.Idempotency{}, Request{Key: 1, BodyHash: 9}, [2]result{first, {201, 1, ""}}},
		"other key":     {&schema.Idempotency{}, Request{Key: 3}, [2]result{first, {201, 2, schema.KeyStored}}},
		"no key":        {&schema.Idempotency{}, Request{}, [2]result{first, {201, 2, schema.NoKey}}},
		"in flight":     {&schema.Idempotency{InFlight: 409}, Request{Key: 1, At: 799}, [2]result{first, {409, 0, ""}}},
		"just answered": {&schema.Idempotency{InFlight: 409}, Request{Key: 1, At: 800}, [2]result{first, {201, 1, ""}}},
		"changed body":  {&schema.Idempotency{InFlight: 409, ChangedBody: 422}, Request{Key: 1, BodyHash: 9}, [2]result{first, {422, 0, ""}}},
	} {
		s := New(schema.Setting{Idempotency: c.rules, HTTP: map[string][]schema.Reply{"*": {{Status: 201, Commit: true, DelayMS: 800}}}})
		state := s.Start()
		var got [2]result
		for i, request := range []Request{{Key: 1}, c.second} {
			request.Route = s.Route("POST shop.invalid/orders")
			answer := state.Answer(request)
			got[i] = result{answer.Reply.Status, answer.Record, answer.KeyState}
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDataHasOneReplyForAllRecipients(t *testing.T) {
	s := New(schema.Setting{SMTP: map[string][]schema.Reply{
		"ok": {{}}, "busy": {{Status: 450}}, "full": {{Status: 552, At: "data"}}, "dropped": {{Fault: schema.Drop}},
	}})
	for recipients, want := range map[string]struct {
		Reply    string
		Accepted []int
	}{
		"ok busy stranger ok": {"250", []int{0, 3}},
		"ok full dropped":     {"552", nil},
		"ok dropped full":     {"drop", []int{0, 1, 2}},
	} {
		state := s.Start()
		for seq, recipient := range strings.Fields(recipients) {
			state.Answer(Request{Route: s.Route(recipient), Seq: seq, Message: 1})
		}
		got := state.Deliver(1)
		if got.Reply.Label() != want.Reply || !cmp.Equal(got.Accepted, want.Accepted) {
			t.Errorf("%s: got %s and %v, want %v", recipients, got.Reply.Label(), got.Accepted, want)
		}
		if again := state.Deliver(1); again.Accepted != nil {
			t.Errorf("%s: delivered twice", recipients)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a*b*b", "abb")
	f.Add("POST shop.invalid/* body~x", "POST shop.invalid/a body~x")
	f.Fuzz(func(t *testing.T, pattern, target string) {
		ParsePattern(pattern).Match(target)
		// Without its other special characters, path.Match is the same thing.
		if plain := strings.Trim(pattern+target, "ab*") == ""; plain {
			if want, _ := path.Match(pattern, target); glob(pattern, target) != want {
				t.Errorf("glob(%q, %q) is not %v", pattern, target, want)
			}
		}
	})
}

func TestUnmet(t *testing.T) {
	good, bad := []schema.Reply{{}}, []schema.Reply{{Status: 500}}
	common := schema.Setting{HTTP: map[string][]schema.Reply{"shop.invalid": good, "down.invalid": bad}}
	scenario := schema.Setting{
		HTTP: map[string][]schema.Reply{"shop.invalid": good, "down.invalid": bad, "*": good, "/tpyo": bad},
		SMTP: map[string][]schema.Reply{"*": bad},
	}
	for target, want := range map[string]string{
		"GET shop.invalid/tpyo": "/tpyo *", // the closer pattern answers
		"GET down.invalid/":     "/tpyo *",
		"GET other.invalid/":    "/tpyo *",
		"GET a.invalid/tpyo":    "",
		"ada@example.invalid":   "",
	} {
		if got := strings.Join(Unmet(scenario, common, []string{target}), " "); got != want {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}
