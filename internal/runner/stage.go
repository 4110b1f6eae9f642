package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"evidence/fixtures"
	"evidence/internal/experiment"
	"evidence/internal/n8n"
	"evidence/internal/n8n/catalog"
	"evidence/internal/n8n/install"
	"evidence/internal/output"
	"evidence/internal/runner/credential"
	"evidence/internal/runner/plan"
	"evidence/internal/runner/scrub"
	"evidence/schema"
)

// stage is all that stands ready before the first observation.
type stage struct {
	protocol *schema.Protocol
	plan     *plan.Plan
	options  Options
	cells    map[schema.Cell]int // the place of each in the protocol's order
	scrubber *scrub.Scrubber
	pacer    pacer

	install  *install.Install // nil for an existing instance
	fixtures *fixtures.Server
	scripts  map[string]*fixtures.Script // by scenario
	stray    *fixtures.Observation       // of calls that an addressed run did not foresee
	stations []*station
	lanes    []*lane
}

// station is one n8n, and the lanes that use it.
type station struct {
	driver    n8n.Driver
	intercept *fixtures.Port
	lanes     []*lane

	subWorkflows []n8n.SubWorkflow
	credentials  credential.Set
}

// lane makes one trial after another.
type lane struct {
	station *station
	// port, if set, belongs to the lane's current observation: the station's
	// intercepting port, or an SMTP port of the lane's own.
	port      *fixtures.Port
	mailbox   credential.Mailbox
	workflows map[*plan.Copy]*laneWorkflow
	cutShort  *plan.Copy // of the last trial, if it may not have ended: see [stage.clear]
}

func newStage(ctx context.Context, e *experiment.Experiment, trials *plan.Plan, options Options) (*stage, error) {
	s := &stage{
		protocol: e.Protocol, plan: trials, options: options, pacer: newPacer(options.Driver),
		cells: map[schema.Cell]int{}, scripts: map[string]*fixtures.Script{},
	}
	for i, cell := range e.Protocol.Cells() {
		s.cells[cell] = i
	}
	var err error
	for name, scenario := range e.Protocol.Scenarios.All() {
		if s.scripts[name], err = fixtures.NewScript(scenario.Setting, e.Files); err != nil {
			return nil, err
		}
	}

	var where fixtures.Options
	if remote := options.Remote; remote != nil {
		where.Listen, where.Host = remote.Listen, remote.Host
	} else {
		if s.install, err = install.Locate(ctx, options.N8N, options.Progress); err != nil {
			return nil, err
		}
		where.Host = s.install.Host()
	}
	if s.fixtures, err = fixtures.Start(where); err != nil {
		return nil, err
	}
	s.scrubber = scrub.New(authoredText(e), s.machine())

	if err = s.openLanes(); err == nil {
		s.announce()
		err = s.startStations(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *stage) addressed() bool { return s.plan.Intercepted == "" }

// openLanes puts all lanes on one station if requests carry their own address,
// and else gives each a station.
func (s *stage) openLanes() (err error) {
	mails := slices.ContainsFunc(s.plan.Trials, func(t plan.Trial) bool {
		return slices.ContainsFunc(plan.Calls(t.Copy.Workflow), func(c plan.Call) bool { return c.Mail })
	})
	for i := range s.options.Parallel {
		if i == 0 || !s.addressed() {
			s.stations = append(s.stations, &station{})
			if s.stations[i].intercept, err = s.fixtures.Intercept(); err != nil {
				return err
			}
		}
		// An address, not a name: the mail library would look that up before it connects.
		l := &lane{station: s.stations[len(s.stations)-1], mailbox: credential.Mailbox{Host: "127.0.0.1", Port: 2525}}
		switch {
		case !s.addressed():
			l.port = l.station.intercept
		case mails:
			if l.port, err = s.fixtures.ListenSMTP(0); err != nil {
				return err
			}
			l.mailbox = credential.Mailbox{Host: l.port.Host(), Port: l.port.Number(), Password: l.port.Password()}
		}
		l.station.lanes, s.lanes = append(l.station.lanes, l), append(s.lanes, l)
	}
	if s.addressed() {
		refuseAll, _ := fixtures.NewScript(schema.Setting{}, nil) // it names no file that could be missing
		s.stray = s.fixtures.Observe(refuseAll, fixtures.Plan{WarmUp: true})
		s.stations[0].intercept.Attach(s.stray)
	}
	return nil
}

func (s *stage) announce() {
	if s.install == nil {
		fmt.Fprintln(s.options.Progress, "Loading the workflows into the existing n8n")
		return
	}
	if !s.addressed() {
		output.Say(s.options.Progress, "Intercepting all connections, because %s", s.plan.Intercepted)
	}
	output.Say(s.options.Progress, "Starting n8n %s (%s driver)", s.install.Version, s.options.Driver)
}

// startStations starts n8n and loads the workflows. The catalogue is read meanwhile.
func (s *stage) startStations(ctx context.Context) error {
	var starting errgroup.Group // without a context of its own, which would end n8n with it
	for _, st := range s.stations {
		starting.Go(func() (err error) {
			st.driver, err = s.startDriver(ctx, st)
			return err
		})
	}
	if err := errors.Join(s.prepare(ctx), starting.Wait()); err != nil {
		return err
	}
	for _, st := range s.stations {
		if err := s.load(ctx, st); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) startDriver(ctx context.Context, st *station) (n8n.Driver, error) {
	if remote := s.options.Remote; remote != nil {
		return n8n.Connect(ctx, remote.URL, remote.Key)
	}
	options := n8n.Options{Intercept: st.intercept.Addr(), CACert: s.fixtures.CACert(), Env: env(s.protocol)}
	if s.addressed() {
		options.Allow = []int{s.fixtures.Port()}
		for _, l := range st.lanes {
			if l.port != nil {
				options.Allow = append(options.Allow, l.port.Number())
			}
		}
	}
	if s.options.Driver == CLIDriver {
		return n8n.StartCLI(ctx, s.install, options)
	}
	return n8n.StartServer(ctx, s.install, options)
}

func (s *stage) readCatalog(ctx context.Context) (credential.Catalog, error) {
	if s.install == nil {
		return nil, nil
	}
	return catalog.Read(ctx, s.install)
}

// close ends n8n, and then the fixtures that contain it.
func (s *stage) close() error {
	errs := make([]error, len(s.stations))
	var closing sync.WaitGroup
	for i, st := range s.stations {
		if st.driver != nil {
			closing.Go(func() { errs[i] = st.driver.Close() })
		}
	}
	closing.Wait()
	s.fixtures.Close()
	return errors.Join(errs...)
}

// strays returns the first few targets that were refused outside any observation.
func (s *stage) strays() []string {
	if s.stray == nil {
		return nil
	}
	targets := map[string]bool{}
	for _, request := range s.stray.End().Requests {
		targets[s.scrubber.Text(string(request.Target))] = true
	}
	return slices.Sorted(maps.Keys(targets))[:min(len(targets), maxNoted)]
}

func (s *stage) machine() scrub.Machine {
	m := scrub.ThisMachine()
	if s.install != nil {
		m.Folders = append(m.Folders, s.install.Package, filepath.Dir(s.install.Node))
		return m
	}
	m.Names = append(m.Names, s.options.Remote.Key, s.options.Remote.Host)
	if address, err := url.Parse(s.options.Remote.URL); err == nil {
		m.Names = append(m.Names, address.Hostname())
	}
	return m
}

// authoredText returns what the workflows, the protocol and its bodies spell out.
func authoredText(e *experiment.Experiment) string {
	var text strings.Builder
	text.Write(e.Protocol.JSON)
	for _, name := range slices.Concat(e.Protocol.WorkflowFiles(), e.Protocol.BodyFiles()) {
		text.Write(e.Files[name])
	}
	return text.String()
}
