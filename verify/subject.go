package verify

import (
	"sync"
	"time"

	"evidence/bundle"
	"evidence/internal/secrets"
	"evidence/internal/tally"
	"evidence/internal/workflow"
	"evidence/schema"
)

// subject is a bundle that has been read. The checks share it, and do not change it.
type subject struct {
	opts          Options
	bundle        *bundle.Bundle
	files         []*file          // all that the container holds
	byName        map[string]*file // without clutter
	documentBytes int64
	remarkSecrets []secrets.Match // in the container's comments and the like

	safetyOnly bool // no table or derived file is parsed
	loose      bool // working files, not something to publish as it is

	// Each of these is nil if it is missing or could not be read.
	manifestFile *file
	manifest     *schema.Manifest
	protocol     *schema.Protocol
	captures     *schema.Captures
	tables       *tally.Reader

	// tally is nil if noRows gives a reason.
	tally func() *tally.Tally
}

func newSubject(b *bundle.Bundle, opts Options) *subject {
	s := &subject{opts: opts, bundle: b, byName: map[string]*file{}}
	for _, entry := range b.Files {
		f := &file{File: entry}
		s.files = append(s.files, f)
		if !f.Clutter && s.byName[f.Name] == nil {
			s.byName[f.Name] = f
		}
		if isDocument(f.Name) {
			s.documentBytes += f.Size
		}
	}
	s.manifestFile = s.byName[schema.ManifestFile]
	s.tally = sync.OnceValue(func() *tally.Tally {
		if s.noRows() != "" {
			return nil
		}
		return s.tables.Tally(s.captures)
	})
	return s
}

// noProtocol says why there is no protocol to go by, or "".
func (s *subject) noProtocol() string {
	switch {
	case s.manifestFile == nil:
		return "there is no " + schema.ManifestFile
	case s.protocol == nil:
		return schema.ManifestFile + " could not be read"
	}
	return ""
}

// noRows says why the raw rows cannot be relied on, or "". Half-read rows would
// only give a flood of findings about what is not really missing.
func (s *subject) noRows() string {
	if reason := s.noProtocol(); reason != "" {
		return reason
	}
	if s.byName[schema.RunsFile] == nil {
		return "there is no " + schema.RunsFile
	}
	for _, name := range s.rawFiles() {
		if f := s.byName[name]; f != nil && !f.sound() {
			return name + " could not be read"
		}
	}
	return ""
}

// rawFiles names every raw file that the protocol allows.
func (s *subject) rawFiles() []string {
	names := []string{schema.CapturesFile}
	for _, table := range s.protocol.RawTables() {
		names = append(names, table.File())
	}
	return names
}

// frozen reports whether the bundle is of an experiment that has not run.
func (s *subject) frozen() bool {
	return s.protocol != nil && s.manifest.Run == nil && s.byName[schema.RunsFile] == nil
}

// fromElsewhere reports whether the rows may lack what only our runner records.
func (s *subject) fromElsewhere() bool {
	return s.manifest.Run != nil && s.manifest.Run.Source == schema.Elsewhere
}

// isGiven reports whether the run states a time. Our runner always does, so
// there the zero time is a claim like any other.
func (s *subject) isGiven(t time.Time) bool {
	return !t.IsZero() || (s.manifest.Run != nil && s.manifest.Run.Source == schema.Rehearsal)
}

func (s *subject) startedBefore(t time.Time) bool {
	run := s.manifest.Run
	return run != nil && s.isGiven(run.StartedAt) && run.StartedAt.Before(t)
}

// state returns the true state, or "" if that cannot be known.
func (s *subject) state() schema.State {
	switch {
	case s.frozen():
		return schema.Frozen
	case s.tally() != nil:
		return s.tally().Summary.State
	}
	return ""
}

// workflow returns the workflow in the named file, or nil.
func (s *subject) workflow(name string) *workflow.Workflow {
	if f := s.byName[name]; f != nil {
		return f.workflow
	}
	return nil
}

func (s *subject) contents() Contents {
	c := Contents{Manifest: s.manifest, Protocol: s.protocol, Workflows: map[string][]byte{}}
	if t := s.tally(); t != nil {
		c.Summary, c.Samples, c.Rows = &t.Summary, &t.Samples, s.tables.Rows
	}
	for name, f := range s.byName {
		if f.workflow != nil {
			c.Workflows[name] = f.content
		} else if name == schema.MethodFile {
			c.Method = f.content
		}
	}
	return c
}
