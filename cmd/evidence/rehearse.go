package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/urfave/cli/v2"

	"evidence/bundle"
	"evidence/internal/pack"
	"evidence/internal/runner"
)

func rehearsalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "n8n", Usage: "run on `N8N`: a version, the path of an install, or docker:IMAGE"},
		&cli.StringFlag{Name: "driver", Usage: "`NAME`: server keeps one n8n warm; cli starts one per execution, and records exit codes"},
		&cli.IntFlag{Name: "parallel", Usage: "have up to `N` scenarios under way at a time", DefaultText: "chosen for the experiment"},
	}
}

func rehearsalOptions(c *cli.Context) runner.Options {
	return runner.Options{N8N: c.String("n8n"), Driver: c.String("driver"), Parallel: c.Int("parallel"), Progress: c.App.ErrWriter}
}

// rehearse checks in.Experiment, runs it, completes in with what was observed,
// and passes the bundle to use. That may be an aborted attempt, or one that has
// failed its checks. Unless use deals with the bundle, the rows are kept.
func rehearse(c *cli.Context, in pack.Input, options runner.Options, use func(*pack.Packed) error) error {
	report, err := pack.Preflight(in.Experiment, in.Waivers)
	if err != nil {
		return err
	}
	if !report.OK {
		defer fmt.Fprintln(c.App.ErrWriter, "Nothing was run.")
		return refuse(c, c.Args().First(), report)
	}

	// Held until the end, so that a second Ctrl-C cannot cut the tidying short.
	ctx, stop := signal.NotifyContext(c.Context, endSignals()...)
	defer stop()
	result, err := runner.Run(ctx, in.Experiment, options)
	if err != nil {
		return err
	}

	in.Run, in.Substitutions = &result.Provenance, result.Substitutions
	in.Raw = bundle.ReadFS(os.DirFS(result.Dir)).Files
	packed, err := pack.Build(in)
	if err == nil {
		result.WriteCalls(c.App.Writer, in.Experiment.Protocol)
		err = use(packed)
		result.WriteWarnings(c.App.ErrWriter, packed.Report.Contents.Summary)
	}
	if dealtWith := err == nil || errors.Is(err, errFindings) && packed.Report.OK; !dealtWith {
		fmt.Fprintln(c.App.ErrWriter, "The rows are kept in", result.Dir)
		return errors.Join(err, result.Aborted)
	}
	if result.Aborted != nil {
		err = result.Aborted
	}
	return errors.Join(err, os.RemoveAll(result.Dir))
}
