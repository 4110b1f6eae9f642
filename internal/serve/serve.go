// Package serve runs a scenario's fixtures for a person, who executes the
// workflow in an n8n of their own. No socket guard applies there, so it takes
// only workflows whose every call goes, or can be sent, to the fixtures.
package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"

	"evidence/fixtures"
	"evidence/internal/experiment"
	"evidence/internal/hint"
	"evidence/internal/runner/plan"
	"evidence/schema"
)

// The ports that are used unless the workflow or the person names others.
const (
	DefaultPort     = 8787
	DefaultSMTPPort = 2525
)

// Options say what to serve, and where.
type Options struct {
	Scenario string
	Strategy string // needed only where strategies cannot share an execution

	// Host and Port, if either is set, are where a copy of the workflow is
	// addressed to, whatever the published one calls.
	Host string
	Port int

	SMTPPort int

	// Folder is where the published workflows lie on disk. If they do not, or
	// will not do, a copy is written to CopyPath.
	Folder, CopyPath string
}

// Session is a scenario that is being served.
type Session struct {
	*setup
	out    io.Writer
	script *fixtures.Script
	server *fixtures.Server
	open   []*fixtures.Port

	observations []*fixtures.Observation // one for each strategy
}

// Start serves a scenario. It prints to out what the person should do, and then
// each request as it comes.
func Start(e *experiment.Experiment, options Options, out io.Writer) (*Session, error) {
	setup, err := newSetup(e.Protocol, e.Workflows, options)
	if err != nil {
		return nil, err
	}
	// On a clone, so as to know before any port is opened.
	if err := errors.Join(setup.checkSubWorkflows(), plan.Readdress(setup.Copy.Workflow.Clone(), func(c plan.Call) string { return c.URL })); err != nil {
		return nil, hint.With(fmt.Errorf("in your own n8n this workflow could reach real services:\n%w", err),
			"evidence run rehearses it in a private n8n, whose connections are all caught; or give these nodes canned output")
	}

	s := &Session{setup: setup, out: &lockedWriter{w: out}}
	if s.script, err = fixtures.NewScript(setup.scenario.Setting, e.Files); err != nil {
		return nil, err
	}
	if err := s.start(e.Protocol, options); err != nil {
		if s.server != nil {
			s.server.Close()
		}
		return nil, err
	}
	return s, nil
}

func (s *Session) start(protocol *schema.Protocol, options Options) (err error) {
	shared := fixtures.Options{Host: options.Host}
	if s.isReaddressed() {
		shared.Port = cmp.Or(options.Port, DefaultPort)
	}
	const httpAdvice = "stop whatever listens there, or choose another port with --port"
	if s.server, err = fixtures.Start(shared); err != nil {
		return hint.With(err, httpAdvice)
	}
	for _, number := range s.ports {
		port, err := s.server.ListenHTTP(number)
		if err != nil {
			return hint.With(err, httpAdvice)
		}
		s.open = append(s.open, port)
	}
	var mailbox *fixtures.Port
	if s.sendsMail() {
		if mailbox, err = s.server.ListenSMTP(cmp.Or(options.SMTPPort, DefaultSMTPPort)); err != nil {
			return hint.With(err, "stop whatever listens there, or choose another port with --smtp-port")
		}
		s.open = append(s.open, mailbox)
	}
	s.observe()

	toImport, needsCopy := filepath.Join(options.Folder, s.Copy.File), s.differences != nil || options.Folder == ""
	if needsCopy {
		toImport = cmp.Or(options.CopyPath, protocol.ID+"-fixtures.json")
		if err := s.writeCopy(toImport); err != nil {
			return err
		}
	}
	s.announce(mailbox)
	if needsCopy {
		s.describeCopy(toImport)
	}
	s.instruct(toImport, mailbox, len(protocol.Env) > 0)
	return nil
}

// observe starts every strategy's script from the beginning.
func (s *Session) observe() {
	s.observations = nil
	for _, strategy := range s.Strategies {
		s.observations = append(s.observations, s.server.Observe(s.script, fixtures.Plan{
			ID:        schema.Observation{Cell: schema.Cell{Scenario: s.Scenario, Strategy: strategy}},
			Prefix:    url.PathEscape(strategy),
			OnRequest: s.printRequest,
			OnRecord:  s.printRecord,
		}))
	}
	for _, port := range s.open {
		port.Attach(s.observations[0])
		for i, pattern := range s.patterns {
			if pattern != "" {
				port.Claim(pattern, s.observations[i])
			}
		}
	}
}

// Restart prints the counts so far, and starts the scripts again.
func (s *Session) Restart() {
	s.printCounts()
	s.observe()
	s.say("The scripts start again.")
}

// Close prints the counts and stops serving.
func (s *Session) Close() {
	s.printCounts()
	s.server.Close()
}
