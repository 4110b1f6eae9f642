package main

import (
	"fmt"
	"os"
	"os/signal"

	"github.com/urfave/cli/v2"

	"evidence/internal/output"
	"evidence/internal/pack"
	"evidence/schema"
)

func packCommand() *cli.Command {
	return &cli.Command{
		Name:      "pack",
		Usage:     "derive, check and pack a folder that already holds raw rows",
		ArgsUsage: "DIR",
		Description: `DIR is an unzipped bundle, or an experiment folder with a runs.csv collected
elsewhere. It is only read, and nothing is written unless every check passes.

Example:
   evidence pack my-experiment -o dist/workflow-bundle.zip`,
		Flags: []cli.Flag{outputFlag(), allowMismatchFlag(), waiveFlag()},
		Action: func(c *cli.Context) error {
			if err := needArgs(c, 1, 1); err != nil {
				return err
			}
			if err := pack.CheckOutput(c.String("output")); err != nil {
				return err
			}
			// Packing takes seconds at most. Ctrl-C waits for it, and leaves no draft.
			_, stop := signal.NotifyContext(c.Context, os.Interrupt)
			defer stop()
			scratch, err := os.MkdirTemp("", "evidence-pack-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(scratch)

			in, err := pack.FromFolder(c.Args().First(), scratch)
			if err != nil {
				return fmt.Errorf("%s: %w", c.Args().First(), err)
			}
			if in.Waivers, err = waivers(c); err != nil {
				return err
			}
			packed, err := pack.Build(in)
			if err != nil {
				return err
			}
			return publish(c, packed)
		},
	}
}

func outputFlag() cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "workflow-bundle.zip", Usage: "write the bundle to `PATH`, a .zip or a folder", TakesFile: true}
}

// publish saves a bundle that has passed its checks, and prints its results.
func publish(c *cli.Context, packed *pack.Packed) error {
	report := packed.Report
	if !report.OK {
		defer fmt.Fprintln(c.App.ErrWriter, "No bundle was written.")
		return refuse(c, c.Args().First(), report)
	}
	path, err := packed.Save(c.String("output"))
	if err != nil {
		return err
	}
	if err := output.Packed(c.App.Writer, path, report); err != nil {
		return err
	}
	if report.State == schema.Aborted || (report.State == schema.Mismatched && !c.Bool("allow-mismatch")) {
		return errFindings
	}
	return nil
}
