package main

import (
	"errors"
	"fmt"
	"net/netip"
	"os"

	"github.com/urfave/cli/v2"

	"evidence/examples"
	"evidence/internal/experiment"
	"evidence/internal/hint"
	"evidence/internal/n8n"
	"evidence/internal/pack"
	"evidence/internal/runner"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "rehearse an experiment on a real n8n, then pack and verify the result",
		ArgsUsage: "EXPERIMENT",
		Description: `EXPERIMENT is a folder with a protocol.yaml, or the name of a built-in example.
The workflow runs in a private n8n, which reaches nothing but the fixtures.

Example:
   evidence run http-retry
   evidence run my-experiment -o dist/workflow-bundle.zip --n8n 2.35.7`,
		Flags: append(append([]cli.Flag{outputFlag()}, rehearsalFlags()...),
			&cli.StringFlag{Name: "n8n-url", Usage: "use the existing n8n at `URL`, with the API key in $" + n8n.KeyVariable},
			&cli.StringFlag{Name: "fixtures-listen", Usage: "with --n8n-url, listen on `IP` instead of loopback"},
			&cli.StringFlag{Name: "fixtures-host", Usage: "with --n8n-url, the `HOST` by which that n8n reaches this machine"},
			allowMismatchFlag(), waiveFlag(),
		),
		Action: runAction,
	}
}

func runAction(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	var (
		in      pack.Input
		options = rehearsalOptions(c)
		err     error
	)
	if options.Remote, err = remoteOptions(c); err != nil {
		return err
	}
	if in.Waivers, err = waivers(c); err != nil {
		return err
	}
	if in.Experiment, err = openExperiment(c.Args().First()); err != nil {
		return err
	}
	if err := pack.CheckOutput(c.String("output")); err != nil {
		return err
	}
	in.Excluded = pack.Excluded(c.String("output"), in.Experiment.Protocol)
	return rehearse(c, in, options, func(packed *pack.Packed) error { return publish(c, packed) })
}

// openExperiment loads a folder or, where there is none of that name, an example.
func openExperiment(name string) (*experiment.Experiment, error) {
	info, err := os.Stat(name)
	folder, isExample := examples.Open(name)
	switch {
	case err == nil && info.IsDir():
		folder = os.DirFS(name)
	case isExample:
	case err == nil:
		return nil, hint.With(fmt.Errorf("%s is a file, not an experiment folder", name),
			"name the folder that holds protocol.yaml; evidence init --from takes a workflow, and evidence reproduce a bundle")
	default:
		return nil, hint.With(fmt.Errorf("there is no folder or example called %q", name), "evidence examples lists the built-in ones")
	}
	e, err := experiment.Load(folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return e, nil
}

func remoteOptions(c *cli.Context) (*runner.Remote, error) {
	if !c.IsSet("n8n-url") {
		if c.IsSet("fixtures-listen") || c.IsSet("fixtures-host") {
			return nil, usageError(c, errors.New("--fixtures-listen and --fixtures-host go with --n8n-url"))
		}
		return nil, nil
	}
	remote := &runner.Remote{URL: c.String("n8n-url"), Key: os.Getenv(n8n.KeyVariable), Host: c.String("fixtures-host")}
	if c.IsSet("fixtures-listen") {
		var err error
		if remote.Listen, err = netip.ParseAddr(c.String("fixtures-listen")); err != nil {
			return nil, usageError(c, errors.New("--fixtures-listen takes an IP address of this machine, without a port"))
		}
	}
	return remote, nil
}
