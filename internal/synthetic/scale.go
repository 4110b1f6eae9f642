package synthetic

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"evidence/internal/experiment"
	"evidence/schema"
)

// Scale makes an experiment larger.
type Scale struct {
	Repetitions int
	// Copies is how often each scenario is added again. Each round of copies
	// brings a figure of its own.
	Copies int
	// PublishAll asks for results.json.
	PublishAll bool
}

// Apply replaces the experiment's protocol with the larger one, in which a
// script for /orders also answers the paths below it.
func (s Scale) Apply(e *experiment.Experiment) error {
	var p struct {
		Repetitions int                            `json:"repetitions"`
		Publish     []string                       `json:"publish,omitempty"`
		Scenarios   schema.Ordered[jsontext.Value] `json:"scenarios"`
		Figures     schema.Ordered[jsontext.Value] `json:"figures"`
		Rest        jsontext.Value                 `json:",embed"`
	}
	if err := json.Unmarshal(e.Protocol.JSON, &p); err != nil {
		return err
	}
	p.Repetitions = s.Repetitions
	if s.PublishAll {
		p.Publish = append(p.Publish, schema.TimelinesFile)
	}
	for i := range s.Copies {
		var name string
		for _, original := range e.Protocol.Scenarios.Names() {
			scenario, _ := p.Scenarios.Get(original)
			name = fmt.Sprint(original, "_", i)
			p.Scenarios.Set(name, scenario)
		}
		p.Figures.Set(name, fmt.Appendf(nil, `{"median": "runs.duration_ms", "where": {"scenario": %q}}`, name))
	}
	scaled, err := json.Marshal(p)
	if err == nil {
		e.Protocol, err = schema.DecodeProtocol(bytes.ReplaceAll(scaled, []byte(`/orders"`), []byte(`/orders*"`)))
	}
	return err
}

// LongPath is a [Shape.Path] of about 25 KB, and another for each observation.
func LongPath(o schema.Observation) string {
	return strings.Repeat(fmt.Sprintf("/%s/%d", o.Cell, o.Repetition), 1000)
}

// KeywordPath is a [Shape.Path] full of words that make the scanner look closer,
// and with no secret.
func KeywordPath(o schema.Observation) string {
	return fmt.Sprintf("/api_key/token/secret/password/bearer/basic/authorization/aws/akia/ghp_/github_pat_/xoxb-/sk-/sk_live/"+
		"slack/discord/twilio/heroku:7/private_key/credential/session/cookie/hooks/webhooks/jwt/ey/glpat-/npm_/%d", o.Repetition%100)
}
