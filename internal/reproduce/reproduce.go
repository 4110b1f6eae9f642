// Package reproduce prepares a stranger's bundle for running again: it takes the
// experiment out of the bytes that were verified, decides what little the bundle
// may choose, and tells the reader what would run.
//
// A bundle chooses a version number of n8n, and one of the two private drivers.
// Everything else about where and how it runs is the caller's choice.
package reproduce

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"evidence/bundle"
	"evidence/internal/experiment"
	"evidence/internal/hint"
	"evidence/internal/n8n/install"
	"evidence/internal/runner"
	"evidence/internal/runner/plan"
	"evidence/schema"
	"evidence/verify"
)

// Job is a bundle that is ready to run again.
type Job struct {
	Original   *verify.Report
	Experiment *experiment.Experiment
	Options    runner.Options

	n8nChosenBy string
	plan        *plan.Plan
}

// Prepare makes a job of a bundle and the report of its verification. Whatever
// the caller's options leave open follows the original run. It refuses all that
// a run would refuse before it starts n8n, so that no one is asked in vain.
func Prepare(b *bundle.Bundle, original *verify.Report, options runner.Options) (*Job, error) {
	if !original.OK || original.Contents.Rows == nil || original.Contents.Manifest.Run == nil {
		return nil, errors.New("only a sound and complete bundle can be reproduced")
	}
	verified, err := pin(b, original)
	if err != nil {
		return nil, err
	}
	j := &Job{Original: original, Options: options}
	if j.Experiment, err = experiment.FromBundle(verified); err != nil {
		return nil, err
	}
	if err := j.follow(original.Contents.Manifest.Run); err != nil {
		return nil, err
	}
	j.plan, j.Options, err = runner.Preview(j.Experiment, j.Options)
	return j, err
}

// pin copies the experiment's files into memory, and holds each to the hash that
// was verified. The file or folder may have changed since, and may again.
func pin(b *bundle.Bundle, report *verify.Report) (*bundle.Bundle, error) {
	hashes := map[string]string{schema.ManifestFile: report.Digest}
	for _, f := range report.Contents.Manifest.Files {
		hashes[f.Path] = f.SHA256
	}
	p := report.Contents.Protocol
	names := slices.Concat([]string{schema.ManifestFile, schema.MethodFile}, p.WorkflowFiles(), p.BodyFiles())

	var pinned []bundle.File
	room := int64(schema.MaxDocumentBytes)
	for _, f := range b.Files {
		if !slices.Contains(names, f.Name) {
			continue
		}
		content, err := f.ReadAll(room)
		if errors.Is(err, bundle.ErrTooLarge) {
			return nil, fmt.Errorf("the experiment's files are together larger than the limit of %d MiB", schema.MaxDocumentBytes>>20)
		}
		if err != nil || schema.List(f.Name, content).SHA256 != hashes[f.Name] {
			return nil, errors.Join(fmt.Errorf("%s has changed since it was verified", f.Name), err)
		}
		room -= f.Size
		pinned = append(pinned, bundle.Bytes(f.Name, content))
	}
	return bundle.New(pinned...), nil
}

// follow takes the version and the driver from the original run, where the
// caller has named none. An image that the run names is never used.
func (j *Job) follow(run *schema.Provenance) error {
	if run.Driver == runner.ServerDriver || run.Driver == runner.CLIDriver {
		j.Options.Driver = cmp.Or(j.Options.Driver, run.Driver)
	}
	if j.Options.N8N != "" {
		j.n8nChosenBy = "your choice"
		return nil
	}
	switch version := cmp.Or(run.N8N, j.Experiment.Protocol.N8N); {
	case version == "":
		j.Options.N8N, j.n8nChosenBy = install.Pinned, "the default, as the bundle names no version"
	case install.IsVersion(version):
		j.Options.N8N, j.n8nChosenBy = version, "the bundle's choice"
	default:
		return hint.With(fmt.Errorf("the bundle names n8n %q, which is not a plain version number", version),
			"choose one yourself, as in --n8n "+install.Pinned)
	}
	return nil
}

// CheckOutput refuses an output that is the original bundle, by whatever name,
// or lies inside it.
func CheckOutput(output, original string) error {
	kept, err := os.Stat(original)
	if err != nil {
		return err
	}
	path, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	for {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, kept) {
			return hint.With(fmt.Errorf("writing %s would change the original bundle", output), "name another place with -o")
		}
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		parent := filepath.Dir(path)
		if parent == path {
			return nil
		}
		path = parent
	}
}
