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
	"strings"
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
	// Path returns what follows the node's own path in an observation's requests.
	Path func(schema.Observation) string
	// Keyed names the strategy, if any, that sends an idempotency key.
	Keyed string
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

// Rows writes rows into dir for an experiment whose strategies each send one
// item over HTTP and state their node, tries and timeout. It returns the input
// to pack them.
func Rows(e *experiment.Experiment, dir string, shape Shape) (pack.Input, error) {
	g := &generator{Shape: shape, random: rand.New(rand.NewPCG(1, 2)), now: schema.Timestamp(start.UnixMilli())}
	var cells []cell
	for _, name := range e.Protocol.Cells() {
		cells = append(cells, newCell(e, name))
	}
	for i := range e.Protocol.Repetitions {
		for _, c := range cells { // in turn, as in a real run
			g.observe(schema.Observation{Cell: c.Cell, Repetition: i + 1}, c)
		}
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

type cell struct {
	schema.Cell
	strategy schema.Strategy
	script   *script.Script
	target   schema.Text
}

func newCell(e *experiment.Experiment, name schema.Cell) cell {
	scenario, _ := e.Protocol.Scenarios.Get(name.Scenario)
	strategy, _ := e.Protocol.Strategies.Get(name.Strategy)
	request, _ := e.Workflows[strategy.Workflow].Node(strategy.Node).Request()
	_, address, _ := strings.Cut(request.URL, "://")
	address, _, _ = strings.Cut(address, "{{")
	return cell{name, strategy, script.New(scenario.Setting), schema.Text(request.Method + " " + address)}
}

func (g *generator) observe(o schema.Observation, c cell) {
	s, strategy := c.script, c.strategy
	request := schema.Request{Observation: o, Target: c.target}
	if g.Path != nil {
		request.Target += schema.Text(g.Path(o))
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
