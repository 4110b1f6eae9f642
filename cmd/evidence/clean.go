package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"evidence/internal/atomicfile"
	"evidence/internal/clean"
	"evidence/internal/hint"
	"evidence/internal/output"
	"evidence/internal/text"
	"evidence/internal/workflow"
)

func cleanCommand() *cli.Command {
	return &cli.Command{
		Name:      "clean",
		Usage:     "write a copy of a workflow that is fit to publish",
		ArgsUsage: "WORKFLOW",
		Description: `The copy is inactive, has no credential references or private metadata, and
has a named placeholder for each secret. Everything else stays as it was.

Example:
   evidence clean export.json -o workflow.json`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the copy to `FILE`, or to standard output for -", TakesFile: true},
			&cli.BoolFlag{Name: "in-place", Usage: "overwrite WORKFLOW itself", DisableDefaultText: true},
			waiveFlag(),
		},
		Action: runClean,
	}
}

func runClean(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	input := c.Args().First()
	target, err := cleanTarget(c, input)
	if err != nil {
		return err
	}
	waived, err := waivers(c)
	if err != nil {
		return err
	}
	all, err := readWorkflows(input)
	if err != nil {
		return err
	}
	result, err := clean.Workflows(all, waived)
	if err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}

	list := c.App.Writer
	if target == "-" {
		list, target = c.App.ErrWriter, "the copy"
		_, err = c.App.Writer.Write(result.JSON)
	} else {
		err = atomicfile.WriteBytes(target, result.JSON)
	}
	if err != nil {
		return err
	}
	for _, change := range result.Changes {
		fmt.Fprintln(list, output.Line(change))
	}
	fmt.Fprintln(list, output.Line(fmt.Sprintf("Wrote %s with %s.", target, text.Count(len(result.Changes), "change"))))
	for _, caution := range result.Cautions {
		fmt.Fprintln(list, output.Line(caution))
	}
	return nil
}

func cleanTarget(c *cli.Context, input string) (string, error) {
	target := c.String("output")
	if c.Bool("in-place") == (target != "") {
		return "", usageError(c, errors.New("give either -o FILE or --in-place"))
	}
	if target == "" {
		return input, nil
	}
	before, _ := os.Stat(input)
	if after, err := os.Stat(target); err == nil && os.SameFile(before, after) {
		return "", hint.With(fmt.Errorf("%s is the input", target), "name another file, or use --in-place to overwrite it")
	}
	return target, nil
}

// readWorkflows reads an export however it was saved.
func readWorkflows(path string) ([]*workflow.Workflow, error) {
	saved, err := text.ReadFile(path)
	if err != nil {
		return nil, err
	}
	all, err := workflow.ParseAll(text.Decode(saved))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return all, nil
}
