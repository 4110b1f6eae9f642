package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"evidence/bundle"
	"evidence/internal/inspect"
	"evidence/internal/output"
	"evidence/verify"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "say what a bundle claims, and what a workflow would do",
		ArgsUsage: "PATH",
		Description: `PATH is a bundle or a workflow file. Nothing is run. The status is 1 for a
bundle that does not verify, a mismatch or an unfinished run aside.

Example:
   evidence inspect workflow-bundle.zip`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print as `FORMAT`: text or json"},
			waiveFlag(),
			acceptWaiversFlag(),
		},
		Action: runInspect,
	}
}

func runInspect(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	format := c.String("format")
	if format != "text" && format != "json" {
		return usageError(c, fmt.Errorf("unknown format %q", format))
	}
	d, err := describePath(c, c.Args().First())
	if err != nil {
		return err
	}
	if format == "json" {
		err = output.JSON(c.App.Writer, d)
	} else {
		err = d.WriteText(c.App.Writer)
	}
	if err == nil && d.Bundle != nil && !d.Bundle.OK {
		return errFindings
	}
	return err
}

func describePath(c *cli.Context, path string) (inspect.Description, error) {
	opts, err := verifyOptions(c)
	if err != nil {
		return inspect.Description{}, err
	}
	b, err := bundle.Open(path)
	if err != nil {
		return inspect.Description{}, err
	}
	defer b.Close()
	if b.Kind != bundle.Loose {
		opts.AllowMismatch, opts.AllowIncomplete = true, true
		return inspect.OfReport(verify.Bundle(path, b, opts)), nil
	}
	all, err := readWorkflows(path)
	if err != nil {
		return inspect.Description{}, err
	}
	return inspect.OfExport(path, all), nil
}
