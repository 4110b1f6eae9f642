package verify

import (
	"slices"

	"evidence/internal/secrets"
	"evidence/internal/text"
	"evidence/schema"
)

// checkWorkflow finds workflows that n8n would not import, and those that would
// start working by themselves.
func checkWorkflow(s *subject, p *pass) {
	var declared []string
	if s.protocol != nil {
		declared = s.protocol.Triggers()
	}
	s.traits(func(t trait) {
		switch t.kind {
		case unreadable:
			p.errorf(t.at, "export the workflow again from n8n", "cannot be read as a workflow: %s", t.what)
		case oversized:
			if schema.IsWorkflowFile(t.at.file) || !isDocument(t.at.file) || s.protocol == nil {
				p.addf(s.gravity(), t.at, "unpin its data, or export the workflows one to a file",
					"larger than %d MiB, the limit for JSON that may hold a workflow", secrets.MaxJSON>>20)
			}
		case flawed:
			p.addf(s.gravity(), t.at, "open it in n8n's editor, mend it and export it again", "n8n would refuse it: %s", t.what)
		case active:
			p.addf(s.gravity(), t.at, hintClean, "the workflow is active")
		case liveTrigger:
			judgeTrigger(s, p, t, slices.Contains(declared, t.node))
		case communityNode:
			p.notef(t.at, "installing its package runs a third party's code", "node %q is a community node (%s)", t.node, t.what)
		}
	})

	workflows, nodes := s.countWorkflows()
	for _, f := range s.files {
		if f.workflows == 0 && len(f.traits) == 0 && f.err == nil && !s.loose && schema.IsWorkflowFile(f.Name) {
			p.errorf(inFile(f.Name), "export the workflow again from n8n", "holds no workflow")
		}
	}
	s.coverAll(p, "%s with %s", text.Count(workflows, "workflow"), text.Count(nodes, "node"))
	if workflows == 0 && !p.skipped {
		p.covered, p.skipped = "there is no workflow", true
	}
}

func judgeTrigger(s *subject, p *pass, t trait, declared bool) {
	const risk = "it fires by itself once the workflow is activated"
	switch {
	case declared:
		p.notef(t.at, risk, "node %q is a live trigger (%s), which the protocol declares", t.node, t.what)
	case s.protocol == nil:
		p.warnf(t.at, risk, "node %q is a live trigger (%s)", t.node, t.what)
	default:
		p.errorf(t.at, "name it in the protocol, as the trigger or under idle_triggers, or disable it",
			"node %q is a live trigger (%s) that the protocol does not declare", t.node, t.what)
	}
}

func (s *subject) countWorkflows() (workflows, nodes int) {
	for _, f := range s.files {
		workflows += f.workflows
		nodes += f.nodes
	}
	return workflows, nodes
}
