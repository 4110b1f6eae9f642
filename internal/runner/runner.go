// Package runner rehearses an experiment on a real n8n and writes the raw rows.
//
// There are two witnesses. n8n gives each outcome, duration and exit code; the
// fixtures give the requests and records. Neither is ever filled in from the
// other or from the protocol's expectations, and nothing is run a second time.
//
// Package plan decides what to execute. The runner sets up a stage (the
// fixtures and n8n), hands the plan's trials to its lanes, and writes each
// observation's rows once it is complete.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"evidence/internal/experiment"
	"evidence/internal/version"
	"evidence/schema"
)

// Result is what a run leaves behind.
type Result struct {
	// Dir is a private temporary folder with runs.csv, requests.csv, records.csv
	// and execution-checks.json. The caller removes it.
	Dir string

	Provenance    schema.Provenance
	Substitutions []schema.Substitution

	// Aborted is why the run ended before its last observation, or nil. The
	// rows are those of the observations that were complete.
	Aborted error

	Notes
}

// Run rehearses an experiment. By the time it returns, all that it started has
// ended. An error means that no observation was begun, and nothing is left.
func Run(ctx context.Context, e *experiment.Experiment, options Options) (*Result, error) {
	trials, options, err := Preview(e, options)
	if err != nil {
		return nil, err
	}
	s, err := newStage(ctx, e, trials, options)
	if err != nil {
		return nil, interrupted(ctx, err)
	}
	result, err := s.perform(ctx)
	cleanUp := s.close()
	if err != nil {
		return nil, errors.Join(err, cleanUp)
	}
	result.cleanUp, result.strays = cleanUp, s.strays()
	for _, target := range result.strays {
		trials.Substitute(schema.SubstitutedAddress, schema.WorkflowFile, "", "refused "+target+", which came from no addressed node")
	}
	result.Substitutions = trials.Substitutions
	return result, nil
}

// perform makes the observations, and writes them into a new folder.
func (s *stage) perform(ctx context.Context) (*Result, error) {
	dir, err := os.MkdirTemp("", "evidence-rows-")
	if err != nil {
		return nil, err
	}
	rows, err := createRows(dir)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}

	result := &Result{Dir: dir, Provenance: s.provenance(), Notes: newNotes()}
	bar := newProgress(s.options.Progress, len(s.cells)*s.protocol.Repetitions)
	result.Provenance.StartedAt = time.Now().UTC().Truncate(time.Millisecond)
	err = s.observeAll(ctx, func(o *observed) error {
		bar.advance()
		result.note(o)
		return rows.add(o)
	})
	result.Provenance.EndedAt = time.Now().UTC().Truncate(time.Millisecond).Add(time.Millisecond)
	bar.finish()

	if closeErr := rows.close(); closeErr != nil {
		return nil, errors.Join(fmt.Errorf("writing the rows: %w", closeErr), os.RemoveAll(dir))
	}
	if err != nil {
		result.Aborted = interrupted(ctx, err)
		// The error itself may name paths and addresses, and so is not published.
		result.Provenance.AbortReason = "n8n gave no result for an execution"
		if errors.Is(result.Aborted, ErrInterrupted) {
			result.Provenance.AbortReason = ErrInterrupted.Error()
		}
	}
	return result, nil
}

// ErrInterrupted is why a run ends when its context does.
var ErrInterrupted = errors.New("interrupted")

// interrupted prefers the interruption to whatever it happened to break.
func interrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

func (s *stage) provenance() schema.Provenance {
	p := schema.Provenance{
		Source:   schema.Rehearsal,
		Evidence: version.String(),
		Driver:   s.options.Driver,
		Parallel: len(s.lanes),
	}
	if in := s.install; in != nil {
		p.N8N, p.Node, p.OS = in.Version, in.NodeVersion, runtime.GOOS+"/"+runtime.GOARCH
		p.Image = in.Image
		if in.Digest != "" && !strings.Contains(in.Image, "@") {
			p.Image += "@" + in.Digest
		}
	}
	return p
}
