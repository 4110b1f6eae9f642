// Package verify checks an evidence bundle: that it is whole, that n8n's account
// and the fixture's agree with each other and with the protocol, that every
// published number follows from the raw rows, and that nothing in it is secret
// or runnable.
//
// It reads each file once, prints nothing, extracts nothing, starts no process
// and opens no socket. A pass does not prove that the run took place.
package verify

import (
	"sync"

	"evidence/bundle"
	"evidence/schema"
)

// Options says what the caller accepts and trusts. Nothing in a bundle can set
// them. The zero value is the default gate.
type Options struct {
	// Strict also fails on warnings, and on a check that applies but could not run.
	Strict bool
	// AllowMismatch accepts an honest bundle in the state MISMATCH.
	AllowMismatch bool
	// AllowIncomplete accepts an honest bundle in the state FROZEN or ABORTED.
	AllowIncomplete bool
	// Waivers turn the possible secrets with these fingerprints into notes.
	Waivers []schema.Waiver
	// AcceptWaivers does the same for the waivers in the bundle's manifest.
	AcceptWaivers bool

	// Digest, if set, is the digest that the bundle must have, in hexadecimal.
	Digest string
	// Freeze, if set, is the published freeze that the bundle must keep to.
	Freeze *Freeze
	// Articles are texts about the bundle whose marked figures must be right.
	Articles []Article
	// Signers, if set, are the keys of which one must have signed the bundle.
	Signers *bundle.Signers
}

// Article is a Markdown or HTML file. Its name's extension says which.
type Article struct {
	Name    string
	Content []byte
}

// check is one of the checks: it looks at a subject, and reports to a pass.
type check struct {
	name Check
	run  func(*subject, *pass)
}

var checks = []check{
	{Archive, checkArchive},
	{Integrity, checkIntegrity},
	{Schema, checkSchema},
	{Rows, checkRows},
	{Aggregates, checkAggregates},
	{Protocol, checkProtocol},
	{Workflow, checkWorkflow},
	{Credentials, checkCredentials},
	{Executables, checkExecutables},
	{Signature, checkSignature},
}

// Path verifies the zip or folder at path. The error is for a path that cannot
// be opened; all that is wrong with a bundle is in the report.
func Path(path string, opts Options) (*Report, error) {
	b, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	return Bundle(path, b, opts), nil
}

// Bundle verifies an opened bundle, which the report calls name.
func Bundle(name string, b *bundle.Bundle, opts Options) *Report {
	s := newSubject(b, opts)
	s.read()
	report := s.run(name, checks)
	if s.manifestFile != nil {
		report.Digest = s.manifestFile.sha256
	}
	report.State = s.state()
	report.Contents = s.contents()
	if summary := report.Contents.Summary; summary != nil {
		report.Figures = summary.Figures
	}
	s.redact(report)
	return report
}

// run runs the checks side by side, and gathers what they say in their order.
func (s *subject) run(name string, checks []check) *Report {
	passes := make([]pass, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		passes[i].check = c.name
		running.Go(func() { c.run(s, &passes[i]) })
	}
	running.Wait()

	report := &Report{Path: name, OK: true}
	for i := range passes {
		result, findings := passes[i].close(s.opts.Strict)
		report.Checks = append(report.Checks, result)
		report.Findings = append(report.Findings, findings...)
		report.OK = report.OK && result.Status != Failed && (!s.opts.Strict || !passes[i].blocked)
	}
	return report
}
