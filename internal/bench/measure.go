package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"time"
)

// A sample is what the processes of one trial cost together.
type sample struct {
	wall, cpu time.Duration
	peak      int64 // bytes, of the largest process; 0 if the system does not say
}

// A trial does a contender's work once. Only its processes are timed.
type trial struct {
	*bench
	sample
	input input
	dir   string // empty at the start
	// partial marks work that was cut short on request.
	partial bool
}

// run times a pipeline. Each process must succeed, and the output of the last
// must match proof, a pattern that only real work can give.
func (t *trial) run(proof string, pipeline ...*exec.Cmd) error {
	return t.expect(0, proof, pipeline...)
}

// expect is run for a pipeline that ends with the given status.
func (t *trial) expect(status int, proof string, pipeline ...*exec.Cmd) error {
	var output bytes.Buffer
	last := pipeline[len(pipeline)-1]
	last.Stdout, last.Stderr = &output, &output
	for i, cmd := range pipeline[1:] {
		var err error
		if cmd.Stdin, err = pipeline[i].StdoutPipe(); err != nil {
			return err
		}
	}

	began := time.Now()
	for _, cmd := range pipeline {
		if err := cmd.Start(); err != nil {
			return err
		}
	}
	var failures []error
	for _, cmd := range pipeline {
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
			failures = append(failures, fmt.Errorf("%v: %v, not status %d", cmd, cmd.ProcessState, status), err)
			continue
		}
		t.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		t.peak = max(t.peak, peakMemory(cmd.ProcessState))
	}
	t.wall += time.Since(began)

	if failures == nil && !regexp.MustCompile(proof).Match(output.Bytes()) {
		failures = append(failures, fmt.Errorf("%v shows no sign of work: its output does not match %s", last, proof))
	}
	if failures != nil {
		return fmt.Errorf("%w\n%.2000s", errors.Join(failures...), output.Bytes())
	}
	return nil
}

// command returns a command that runs in the trial's folder.
func (t *trial) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = t.dir
	return cmd
}

// A series is the samples of one contender.
type series struct {
	samples []sample
	spent   time.Duration
	partial bool
}

// complete allows quick work many samples, slow work three, and the slowest one.
func (s *series) complete() bool {
	n := len(s.samples)
	return n >= 51 || (n >= 3 && s.spent > 5*time.Second) || s.spent > 40*time.Second
}

// summary returns the median times and the highest peak.
func (s *series) summary() (m sample) {
	var walls, cpus []time.Duration
	for _, one := range s.samples {
		walls, cpus, m.peak = append(walls, one.wall), append(cpus, one.cpu), max(m.peak, one.peak)
	}
	m.wall, m.cpu = median(walls), median(cpus)
	return m
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

// measure lets a row's contenders take turns, so that both meet the same load.
func (b *bench) measure(r row) (result, error) {
	var warmUp, ours, peer series
	err := b.try(r.ours, r.input, &warmUp)
	for err == nil && (!ours.complete() || !peer.complete()) {
		if err = b.try(r.ours, r.input, &ours); err == nil {
			err = b.try(r.peer, r.input, &peer)
		}
	}
	if err != nil {
		return result{}, err
	}
	return result{row: r, our: ours.summary(), their: peer.summary(), partial: peer.partial}, nil
}

// try adds a sample to a series that needs one.
func (b *bench) try(c contender, inputName string, s *series) (err error) {
	if s.complete() {
		return nil
	}
	t := &trial{bench: b}
	if c.input != "" {
		inputName = c.input
	}
	if t.input, err = b.prepare(inputName); err != nil {
		return err
	}
	if t.dir, err = os.MkdirTemp(b.scratch, "trial-"); err != nil {
		return err
	}
	defer os.RemoveAll(t.dir)
	if err := c.work(t); err != nil {
		return err
	}
	s.samples, s.spent, s.partial = append(s.samples, t.sample), s.spent+t.wall, t.partial
	return nil
}
