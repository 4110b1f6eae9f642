package reproduce

import (
	"bufio"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"evidence/internal/diff"
	"evidence/internal/inspect"
	"evidence/internal/n8n/cache"
	"evidence/internal/n8n/install"
	"evidence/internal/output"
	"evidence/internal/text"
)

// Brief tells a reader what the workflows would do, all the code in them, and
// then what the run would take. Nothing is cut short. The summary comes last, so
// that no length of code can push it off the screen.
func (j *Job) Brief(w io.Writer) error {
	b := briefing{bufio.NewWriter(w)}
	var described inspect.Description
	for _, file := range slices.Sorted(maps.Keys(j.Experiment.Workflows)) {
		described.Workflows = append(described.Workflows, inspect.Describe(file, j.Experiment.Workflows[file])...)
	}
	if err := described.WriteText(b); err != nil {
		return err
	}
	code := snippets(j.Experiment.Workflows)
	lines := b.code(code)
	for i, name := range slices.Sorted(maps.Keys(j.Experiment.Protocol.Env)) {
		if i == 0 {
			b.line("")
		}
		b.line("$env.%s = %q", name, j.Experiment.Protocol.Env[name])
	}

	b.line("")
	b.line("To reproduce %s:", j.Original.Path)
	b.line("  digest  %s", j.Original.Digest)
	b.n8n(j)
	b.work(j)
	if len(code) == 0 {
		b.line("  code    none")
	} else {
		b.line("  code    %s in %s, shown above", text.Count(lines, "line"), text.Count(len(code), "place"))
	}
	b.line("  guards  a private n8n whose connections all lead to the fixtures; no shell, file or")
	b.line("          database node runs. That stops accidents. It is no sandbox for hostile code.")
	if caution := diff.Caution(j.Original.Contents.Manifest.Run.Source); caution != "" {
		b.line("  rows    the bundle's rows %s", caution)
	}
	return b.Flush()
}

type briefing struct{ *bufio.Writer }

// line writes one line, whose arguments may come from a stranger.
func (b briefing) line(format string, args ...any) {
	output.Say(b, format, args...)
}

// code writes each line behind a bar, so that none can pass for one of ours, and
// returns how many there were. Blank lines could only push code out of sight.
func (b briefing) code(all []snippet) (lines int) {
	var last snippet
	for _, s := range all {
		if s.file != last.file || s.node != last.node {
			b.line("")
			b.line("Code in %s, %s:", s.file, s.node)
		}
		last = s
		b.line("  %s", s.parameter)
		for line := range strings.Lines(s.text) {
			if line = strings.TrimRight(line, " \t\r\n"); line != "" {
				b.line("    | %s", strings.ReplaceAll(line, "\t", "    "))
				lines++
			}
		}
	}
	return lines
}

func (b briefing) n8n(j *Job) {
	spec := j.Options.N8N
	b.line("  n8n     %s (%s), %s driver", spec, j.n8nChosenBy, j.Options.Driver)
	if image := j.Original.Contents.Manifest.Run.Image; image != "" {
		b.line("          the original ran in the image %s, which a bundle cannot choose", image)
	}
	if !install.IsVersion(spec) {
		return
	}
	if entry, err := cache.At(cache.N8N, spec); err != nil || !entry.Complete() {
		b.line("          not in the cache: npm will download it, about 3 GB")
	}
	if semver.MustParse(spec).LessThan(semver.MustParse(install.Pinned)) {
		b.line("          older than %s, so it may lack fixes to the sandbox that its code runs in", install.Pinned)
	}
}

func (b briefing) work(j *Job) {
	p := j.Experiment.Protocol
	executions := 0
	for _, trial := range j.plan.Trials {
		scenario, _ := p.Scenarios.Get(trial.Scenario)
		executions += scenario.Executions * p.Repetitions
	}
	b.line("  work    %s in %s, %d at a time", text.Count(executions, "execution"), text.Count(p.Repetitions, "repetition"), j.Options.Parallel)
	// In seconds, since the product can be too much for a Duration.
	longest := float64(executions) * p.TimeLimit().Seconds() / float64(j.Options.Parallel)
	b.line("          each may take %v: about %s if all do", p.TimeLimit(), roughly(max(longest, p.TimeLimit().Seconds())))
}

func roughly(seconds float64) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if n := seconds / unit.length.Seconds(); n >= 2 {
			return text.Count(int(n+0.5), unit.name)
		}
	}
	return text.Count(int(max(1, seconds)), "second")
}
