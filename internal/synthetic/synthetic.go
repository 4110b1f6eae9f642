// Package synthetic generates raw rows for tests and benchmarks. The rows come
// from no n8n and are evidence of nothing: their bundles say so, verify warns of
// it, and the evidence command does not contain this package.
package synthetic

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gocarina/gocsv"

	"evidence/bundle"
	"evidence/internal/experiment"
	"evidence/internal/pack"
	"evidence/internal/script"
	"evidence/schema"
)

// Shape varies the rows.
type Shape struct {
	// Path returns the path that an observation's requests go to. The default is /orders.
	Path func(schema.Observation) string
	// Keyed names the strategy, if any, that sends an idempotency key.
	Keyed string
	// InTurn lets the cells take turns, as in a real run. Without it each cell's
	// rows stand together.
	InTurn bool
	// Shuffled puts the rows of each table in a random order.
	Shuffled bool
}

var start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

type generator struct {
	Shape
	random   *rand.Rand
	now      schema.Timestamp
	runs     []schema.Run
	requests []schema.Request
	records  []schema.Record
}

// Rows writes rows into dir for an experiment whose strategies each POST one
// item and state their tries and timeout. It returns the input to pack them.
func Rows(e *experiment.Experiment, dir string, shape Shape) (pack.Input, error) {
	g := &generator{Shape: shape, random: rand.New(rand.NewPCG(1, 2)), now: schema.Timestamp(start.UnixMilli())}
	scripts := map[string]*script.Script{}
	for name, scenario := range e.Protocol.Scenarios.All() {
		scripts[name] = script.New(scenario.Setting)
	}
	cells, repetitions := e.Protocol.Cells(), e.Protocol.Repetitions
	for i := range len(cells) * repetitions {
		o := schema.Observation{Cell: cells[i/repetitions], Repetition: i%repetitions + 1}
		if shape.InTurn {
			o = schema.Observation{Cell: cells[i%len(cells)], Repetition: i/len(cells) + 1}
		}
		strategy, _ := e.Protocol.Strategies.Get(o.Strategy)
		g.observe(o, scripts[o.Scenario], strategy)
	}

	err := errors.Join(
		write(g, filepath.Join(dir, schema.RunsFile), g.runs),
		write(g, filepath.Join(dir, schema.RequestsFile), g.requests),
		write(g, filepath.Join(dir, schema.RecordsFile), g.records),
		os.WriteFile(filepath.Join(dir, schema.CapturesFile), []byte(`{"observations": []}`), 0o666),
	)
	run := &schema.Provenance{Source: schema.Synthetic, StartedAt: start, EndedAt: time.UnixMilli(int64(g.now)).UTC()}
	return pack.Input{Experiment: e, Run: run, Raw: bundle.ReadFS(os.DirFS(dir)).Files}, err
}

func (g *generator) observe(o schema.Observation, s *script.Script, strategy schema.Strategy) {
	request := schema.Request{Observation: o, Target: "POST 127.0.0.1:8787/orders"}
	if g.Path != nil {
		request.Target = schema.Text("POST 127.0.0.1:8787" + g.Path(o))
	}
	if o.Strategy == g.Keyed {
		request.Key, request.BodyHash = schema.Text(fmt.Sprint("order-", len(g.runs))), "9f86d081884c7d65"
	}

	state, route, began := s.Start(), s.Route(string(request.Target)), g.now
	run := schema.Run{Observation: o, Outcome: schema.Failure, FailedNode: schema.Text(strategy.Node)}
	for run.Outcome == schema.Failure && run.Requests < *strategy.Tries {
		if run.Requests++; run.Requests > 1 {
			g.now += schema.Timestamp(*strategy.WaitMS)
		}
		request.Seq, request.ReceivedAt = len(g.requests)+1, g.now
		answer := state.Answer(script.Request{Route: route, At: g.now, Key: script.MarkOf([]byte(request.Key))})
		request.Attempt, request.Reply = answer.Attempt, answer.Reply.Label()
		g.requests = append(g.requests, request)
		if answer.Commit {
			run.Records++
			g.records = append(g.records, schema.Record{
				Observation: o, RequestSeq: request.Seq, Target: request.Target, Key: request.Key, KeyState: answer.KeyState,
			})
		}

		g.now += schema.Timestamp(min(answer.Reply.DelayMS, *strategy.TimeoutMS) + 1 + g.random.IntN(20))
		if answer.Reply.Status < 400 && answer.Reply.DelayMS < *strategy.TimeoutMS {
			run.Outcome, run.FailedNode = schema.Success, ""
		}
	}
	run.DurationMS = int(g.now - began)
	g.runs = append(g.runs, run)
}

func write[Row any](g *generator, path string, rows []Row) error {
	if g.Shuffled {
		g.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(gocsv.Marshal(rows, f), f.Close())
}
