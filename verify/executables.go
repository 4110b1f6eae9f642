package verify

import (
	"evidence/internal/filetype"
	"evidence/internal/text"
)

// checkExecutables finds what could run on a reader's machine: files that are
// not plain data, and nodes that run commands. Nothing waives these.
func checkExecutables(s *subject, p *pass) {
	for _, f := range s.files {
		if f.err == nil {
			judgeFile(s, p, f)
		}
	}
	s.traits(func(t trait) {
		switch t.kind {
		case shellNode:
			p.addf(s.gravity(), t.at, "a bundle cannot hold a shell node, even a disabled one; take it out", "node %q %s", t.node, t.what)
		case unseenWorkflow:
			p.warnf(t.at, "its nodes were not checked; call the sub-workflow by its id instead", "node %q %s", t.node, t.what)
		}
	})
	_, nodes := s.countWorkflows()
	s.coverAll(p, "content and name of %s; %s", text.Count(len(s.files), "file"), text.Count(nodes, "node"))
}

// judgeFile allows a bundle nothing but data. A repository holds scripts and
// documents by right, so there only a program or a disguise is an error.
func judgeFile(s *subject, p *pass, f *file) {
	t := filetype.Of(f.Name, f.head)
	switch {
	case t.Class == filetype.Data:
	case !s.loose:
		p.errorf(inFile(f.Name), "a bundle holds only JSON, CSV, Markdown, text, XML, YAML and images; link to anything else", "is %s", t.What)
	case t.Class == filetype.Program, t.Class == filetype.Script && filetype.NamedAsData(f.Name):
		p.errorf(inFile(f.Name), "remove it, or leave it out of the scan", "is %s", t.What)
	case t.Class == filetype.Script:
		p.warnf(inFile(f.Name), "read it before you open or run it", "is %s", t.What)
	case t.Class == filetype.Archive && !f.zipScanned:
		p.warnf(inFile(f.Name), "unpack it, and scan the folder", "is %s, and was not looked into", t.What)
	}
}
