package verify

import (
	"cmp"
	"fmt"
	"slices"

	"evidence/schema"
)

// floodLimit is how many findings of one kind are shown. The rest are counted.
const floodLimit = 5

// place is where a finding applies. Any part may be empty.
type place struct {
	file    string
	line    int
	pointer string
}

func inFile(name string) place { return place{file: name} }

func atLine(file string, line int32) place { return place{file: file, line: int(line)} }

func inManifest(pointer string) place { return place{file: schema.ManifestFile, pointer: pointer} }

// pass collects what one check has to say.
type pass struct {
	check    Check
	findings []Finding
	kinds    map[kind]*flood
	covered  string
	skipped  bool
	blocked  bool // skipped although it applies
}

// kind is what makes findings alike: they come from one statement in a check.
type kind struct {
	severity Severity
	key      string
}

type flood struct {
	count int
	last  int // index of the last finding shown
}

func (p *pass) errorf(at place, hint, format string, args ...any) {
	p.addf(Error, at, hint, format, args...)
}

func (p *pass) warnf(at place, hint, format string, args ...any) {
	p.addf(Warning, at, hint, format, args...)
}

func (p *pass) notef(at place, hint, format string, args ...any) {
	p.addf(Note, at, hint, format, args...)
}

func (p *pass) addf(severity Severity, at place, hint, format string, args ...any) {
	if p.admit(severity, format) {
		p.findings = append(p.findings, p.finding(severity, at, fmt.Sprintf(format, args...), hint))
	}
}

// problems reports each as an error. Those about one file are of one kind.
func (p *pass) problems(problems schema.Problems, defaultHint string) {
	for _, problem := range problems {
		if p.admit(Error, problem.File) {
			at := place{problem.File, problem.Line, problem.Pointer}
			p.findings = append(p.findings, p.finding(Error, at, problem.Message, cmp.Or(problem.Hint, defaultHint)))
		}
	}
}

func (p *pass) finding(severity Severity, at place, message, hint string) Finding {
	return Finding{Check: p.check, Severity: severity, File: at.file, Line: at.line, Pointer: at.pointer, Message: message, Hint: hint}
}

// admit counts a finding, and reports whether the caller should append it.
func (p *pass) admit(severity Severity, key string) bool {
	if p.kinds == nil {
		p.kinds = map[kind]*flood{}
	}
	f := p.kinds[kind{severity, key}]
	if f == nil {
		f = &flood{}
		p.kinds[kind{severity, key}] = f
	}
	if f.count++; f.count > floodLimit {
		return false
	}
	f.last = len(p.findings)
	return true
}

// cover says what the check examined.
func (p *pass) cover(format string, args ...any) { p.covered = fmt.Sprintf(format, args...) }

// skip says why a check that applies could not run, or not in full.
func (p *pass) skip(reason string) { p.covered, p.skipped, p.blocked = reason, true, true }

func (p *pass) close(strict bool) (Result, []Finding) {
	for _, f := range p.kinds {
		if f.count > floodLimit {
			p.findings[f.last].Message += fmt.Sprintf(" (and %d more like it)", f.count-floodLimit)
		}
	}
	result := Result{Check: p.check, Status: Passed, Covered: p.covered}
	switch {
	case slices.ContainsFunc(p.findings, func(f Finding) bool { return f.Severity == Error || (strict && f.Severity == Warning) }):
		result.Status = Failed
	case p.skipped:
		result.Status = NotChecked
	}
	return result, p.findings
}
