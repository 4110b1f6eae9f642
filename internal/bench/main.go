// Command bench times evidence as a whole process beside its peers, and prints
// the table of docs/performance.md.
//
//	bench -evidence bin/evidence [-inputs DIR] [-executions N] [ROW...]
//
// Each ROW is a name or a pattern such as 'verify-*'. The default is all rows.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
)

func main() {
	evidence := flag.String("evidence", "evidence", "the `program` to time")
	inputs := flag.String("inputs", "", "keep the generated inputs in `DIR`, and use those already there")
	executions := flag.Int("executions", 0, "end the loop of n8n calls after `N`, which gives no verdict")
	generate := flag.String("generate", "", "only generate the input called `NAME`")
	flag.Parse()

	b := &bench{evidence: *evidence, inputs: *inputs, executions: *executions}
	var err error
	if *generate != "" {
		err = b.generate(*generate)
	} else {
		err = b.run(flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type bench struct {
	evidence   string
	inputs     string
	scratch    string
	executions int
}

func (b *bench) run(patterns []string) (err error) {
	selected, err := selectRows(rows(), patterns)
	if err != nil {
		return err
	}
	if err := findTools(selected); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "evidence-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.inputs == "" {
		b.inputs = b.scratch
	}
	if b.inputs, err = filepath.Abs(b.inputs); err != nil {
		return err
	}
	if b.evidence, err = exec.LookPath(b.evidence); err != nil {
		return err
	}
	if b.evidence, err = filepath.Abs(b.evidence); err != nil {
		return err
	}

	fmt.Print(header())
	var failures []error
	for _, r := range selected {
		if result, err := b.measure(r); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		} else {
			fmt.Println(result)
		}
	}
	return errors.Join(failures...)
}

func selectRows(all []row, patterns []string) ([]row, error) {
	if len(patterns) == 0 {
		return all, nil
	}
	var selected []row
	var names []string
	for _, r := range all {
		names = append(names, r.name)
	}
	for _, pattern := range patterns {
		before := len(selected)
		for _, r := range all {
			if matched, _ := path.Match(pattern, r.name); matched {
				selected = append(selected, r)
			}
		}
		if len(selected) == before {
			return nil, fmt.Errorf("no row is called %s; the rows are %v", pattern, names)
		}
	}
	return selected, nil
}

// findTools fails before minutes have gone into other rows.
func findTools(selected []row) error {
	var missing []string
	for _, r := range selected {
		for _, tool := range r.peer.tools {
			if _, err := exec.LookPath(tool); err != nil && !slices.Contains(missing, tool) {
				missing = append(missing, tool)
			}
		}
	}
	if missing != nil {
		return fmt.Errorf("these peers are not on PATH: %v; docs/performance.md says where to get them", missing)
	}
	return nil
}
