package serve

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"evidence/fixtures"
	"evidence/internal/output"
	"evidence/internal/text"
	"evidence/internal/workflow"
	"evidence/schema"
)

// lockedWriter lets requests be printed while the session itself prints.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

// say prints a line that may hold a stranger's text.
func (s *Session) say(format string, args ...any) {
	output.Say(s.out, format, args...)
}

func (s *Session) announce(mailbox *fixtures.Port) {
	s.say("%s", strings.TrimSpace(fmt.Sprintf("Serving %s for %s. %s", s.Scenario, strings.Join(s.Strategies, ", "), s.scenario.Description)))
	for _, port := range s.open {
		if port != mailbox {
			s.say("  HTTP on %s", port.Addr())
		}
	}
	if s.isReaddressed() {
		s.say("  HTTP on 127.0.0.1:%d", s.server.Port())
	}
	if mailbox != nil {
		s.say("  SMTP on 127.0.0.1:%d", mailbox.Number())
	}
	s.say("")
}

func (s *Session) describeCopy(file string) {
	if s.differences == nil {
		s.say("Wrote %s, a copy of %s. The published file works just as well.", file, s.Copy.File)
	} else {
		s.say("Wrote %s, a copy of %s that %s.", file, s.Copy.File, strings.Join(s.differences, ", and "))
	}
}

func (s *Session) instruct(file string, mailbox *fixtures.Port, hasEnv bool) {
	if mailbox != nil {
		s.say("Give Send Email a new SMTP credential: host %s, port %d, no user, SSL/TLS off. With any other, mail really goes out.", mailbox.Host(), mailbox.Number())
	}
	if hasEnv {
		s.say("The workflow reads $env. Give your n8n the values under env in the protocol.")
	}
	for _, n := range s.Copy.Workflow.AllNodes() {
		if _, canned := s.scenario.Canned[n.Name()]; n.Kind() == workflow.JavaScript && !n.Disabled() && !canned {
			s.say("Read the code of %q first: nothing guards your own n8n.", n.Name())
		}
	}
	times := ""
	if s.scenario.Executions > 1 {
		times = fmt.Sprintf(" %d times", s.scenario.Executions)
	}
	if s.scenario.Concurrent {
		times += " at once"
	}
	s.say("Import %s into n8n and execute it%s, from %q.", file, times, s.Copy.Trigger)
	s.say("Enter shows the counts and starts the scripts again. Ctrl-C stops.")
	s.say("")
}

func (s *Session) printRequest(r schema.Request) {
	at := time.UnixMilli(int64(r.ReceivedAt)).Format("15:04:05.000")
	s.say("%s  %-*s  attempt %d  %-7s  %s", at, s.strategyWidth(), r.Strategy, r.Attempt, r.Reply, r.Target)
}

func (s *Session) printRecord(r schema.Record) {
	s.say("%12s  %-*s  committed           %s", "", s.strategyWidth(), r.Strategy, r.Target)
}

func (s *Session) strategyWidth() (width int) {
	for _, strategy := range s.Strategies {
		width = max(width, len(strategy))
	}
	return width
}

// printCounts ends the observations.
func (s *Session) printCounts() {
	for i, o := range s.observations {
		ledger, expect := o.End(), s.scenario.Expect[s.Strategies[i]]
		s.say("%s: %s, %s", s.Strategies[i],
			beside(ledger.RequestCount, "request", expect.Requests), beside(ledger.RecordCount, "record", expect.Records))
	}
}

func beside(count int, noun string, expected *int) string {
	if expected == nil {
		return text.Count(count, noun)
	}
	return fmt.Sprintf("%s (expected %d)", text.Count(count, noun), *expected)
}
