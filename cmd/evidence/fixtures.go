package main

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"

	"github.com/urfave/cli/v2"

	"evidence/bundle"
	"evidence/internal/experiment"
	"evidence/internal/pack"
	"evidence/internal/serve"
	"evidence/verify"
)

func fixturesCommand() *cli.Command {
	return &cli.Command{
		Name:      "fixtures",
		Usage:     "serve a scenario for a workflow that you execute in your own n8n",
		ArgsUsage: "EXPERIMENT --scenario NAME",
		Description: `EXPERIMENT is a folder, a built-in example or a bundle. Requests are printed as
they come. If the workflow cannot be used as it is published, a copy to import
is written.

Example:
   evidence fixtures http-retry --scenario recover_429`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "scenario", Usage: "serve the scenario called `NAME`"},
			&cli.StringFlag{Name: "strategy", Usage: "serve the strategy called `NAME`, where they cannot all run at once"},
			&cli.StringFlag{Name: "host", Usage: "address a copy to `NAME`, by which your n8n reaches this machine's loopback"},
			&cli.IntFlag{Name: "port", Usage: "address a copy to HTTP port `N`", DefaultText: fmt.Sprint("the workflow's own, else ", serve.DefaultPort)},
			&cli.IntFlag{Name: "smtp-port", Value: serve.DefaultSMTPPort, Usage: "take mail on port `N`"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write any copy to `FILE`", DefaultText: "ID-fixtures.json", TakesFile: true},
			waiveFlag(),
		},
		Action: runFixtures,
	}
}

func runFixtures(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	e, err := experimentToServe(c, c.Args().First())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, endSignals()...)
	defer stop()
	options := serve.Options{
		Scenario: c.String("scenario"), Strategy: c.String("strategy"),
		Host: c.String("host"), Port: c.Int("port"), SMTPPort: c.Int("smtp-port"), CopyPath: c.String("output"),
	}
	if info, err := os.Stat(c.Args().First()); err == nil && info.IsDir() {
		options.Folder = c.Args().First()
	}
	session, err := serve.Start(e, options, c.App.Writer)
	if err != nil {
		return err
	}
	defer session.Close()

	// The end of input stops nothing, so that the command can run in the background.
	entered := make(chan struct{})
	go func() {
		for lines := bufio.NewScanner(c.App.Reader); lines.Scan(); {
			entered <- struct{}{}
		}
	}()
	for {
		select {
		case <-entered:
			session.Restart()
		case <-ctx.Done():
			return nil
		}
	}
}

// experimentToServe holds an experiment to the checks that a run would, and a
// bundle to those of verify, before anyone is told to import its workflow.
func experimentToServe(c *cli.Context, name string) (*experiment.Experiment, error) {
	waived, err := waivers(c)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		b, err := bundle.Open(name)
		if err != nil {
			return nil, err
		}
		defer b.Close()
		if report := verify.Bundle(name, b, verify.Options{AllowMismatch: true, AllowIncomplete: true, Waivers: waived}); !report.OK {
			return nil, refuse(c, name, report)
		}
		return experiment.FromBundle(b)
	}

	e, err := openExperiment(name)
	if err != nil {
		return nil, err
	}
	report, err := pack.Preflight(e, waived)
	if err == nil && !report.OK {
		err = refuse(c, name, report)
	}
	return e, err
}
