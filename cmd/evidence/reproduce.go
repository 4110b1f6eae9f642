package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"evidence/bundle"
	"evidence/internal/hint"
	"evidence/internal/output"
	"evidence/internal/pack"
	"evidence/internal/reproduce"
	"evidence/schema"
	"evidence/verify"
)

func reproduceCommand() *cli.Command {
	return &cli.Command{
		Name:      "reproduce",
		Usage:     "run a bundle's experiment again, and compare the results",
		ArgsUsage: "BUNDLE",
		Description: `Verifies the bundle, shows what its workflows would do and all code in them, and
asks before it runs anything. It uses the bundle's version of n8n unless --n8n
names another. The new bundle is compared with the old as by evidence diff.

Example:
   evidence reproduce workflow-bundle.zip
   evidence reproduce workflow-bundle.zip --yes --n8n 2.41.1 --tolerance 20%+50ms`,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "yes", Usage: "run the bundle's code without asking", DisableDefaultText: true},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "workflow-bundle.reproduced.zip", Usage: "write the new bundle to `PATH`, a .zip or a folder", TakesFile: true},
		}, rehearsalFlags(), comparisonFlags()),
		Action: runReproduce,
	}
}

func runReproduce(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	how, err := readComparisonFlags(c)
	if err != nil {
		return err
	}
	// An unset variable in a CI job must not hand the choice back to the bundle.
	if c.IsSet("n8n") && c.String("n8n") == "" {
		return usageError(c, errors.New("--n8n is empty"))
	}
	job, err := prepareJob(c, how)
	if err != nil {
		return err
	}
	if err := job.Brief(c.App.ErrWriter); err != nil {
		return err
	}
	if err := confirm(c); err != nil {
		return err
	}

	in := pack.Input{Experiment: job.Experiment, Waivers: how.verify.Waivers, Excluded: pack.Excluded(c.String("output"), job.Experiment.Protocol)}
	if how.verify.AcceptWaivers {
		in.Waivers = append(in.Waivers, job.Experiment.Manifest.Waivers...)
	}
	c.App.Writer = c.App.ErrWriter // only the comparison is a result here
	return rehearse(c, in, job.Options, func(packed *pack.Packed) (err error) {
		again := packed.Report
		again.Path = "the new bundle"
		if err := how.needSound(c, again); err != nil {
			return err
		}
		if again.Path, err = packed.Save(c.String("output")); err != nil {
			return err
		}
		fmt.Fprintf(c.App.ErrWriter, "Wrote %s\n\n", output.Line(again.Path))
		if again.State == schema.Aborted {
			return errFindings // rehearse says why
		}
		return how.compare(job.Original, again)
	})
}

func prepareJob(c *cli.Context, how comparison) (*reproduce.Job, error) {
	path := c.Args().First()
	b, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	if err := reproduce.CheckOutput(c.String("output"), path); err != nil {
		return nil, err
	}
	if err := pack.CheckOutput(c.String("output")); err != nil {
		return nil, err
	}
	original := verify.Bundle(path, b, how.verify)
	if err := how.needSound(c, original); err != nil {
		return nil, err
	}
	return reproduce.Prepare(b, original, rehearsalOptions(c))
}

// confirm takes an answer only from a person: what comes down a pipe may have
// been meant for another question.
func confirm(c *cli.Context) error {
	fmt.Fprintln(c.App.ErrWriter)
	if c.Bool("yes") {
		return nil
	}
	if in, isFile := c.App.Reader.(*os.File); !isFile || !term.IsTerminal(int(in.Fd())) {
		return hint.With(errors.New("there is no terminal to ask on, so nothing was run"), "read the above, and pass --yes to run it")
	}
	fmt.Fprint(c.App.ErrWriter, "Run it? [y/N] ")
	answer, _ := bufio.NewReader(c.App.Reader).ReadString('\n') // no answer is no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was run")
	}
	return nil
}
