package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/internal/clean"
	"evidence/internal/hint"
	"evidence/internal/output"
	"evidence/internal/scaffold"
	"evidence/internal/text"
	"evidence/internal/workflow"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "start an experiment, from an n8n export or a small example",
		ArgsUsage: "DIR",
		Description: `Writes a cleaned copy of the workflow, a protocol with a control and the usual
failures of each outside call, a method to fill in, and the protocol's schema
for your editor. It overwrites nothing.

Example:
   evidence init orders --from export.json`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "from", Usage: "rehearse the workflow that n8n exported to `FILE`", TakesFile: true},
			waiveFlag(),
		},
		Action: runInit,
	}
}

func runInit(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	waived, err := waivers(c)
	if err != nil {
		return err
	}
	w, err := workflowToRehearse(c)
	if err != nil {
		return err
	}
	cleaned, err := clean.Workflows([]*workflow.Workflow{w}, waived)
	if err != nil {
		return err
	}
	dir := c.Args().First()
	draft, err := scaffold.Init(dir, w)
	if err != nil {
		return err
	}

	for _, change := range cleaned.Changes {
		output.Say(c.App.Writer, "%s", change)
	}
	for _, canned := range draft.Canned {
		output.Say(c.App.Writer, "Node %q gets canned output. %s", canned.Node, canned.Reason)
	}
	for _, caution := range append(cleaned.Cautions, draft.Warnings...) {
		output.Say(c.App.Writer, "warning: %s", caution)
	}
	output.Say(c.App.Writer, "Wrote %s, with %s for %s.", dir, text.Count(len(draft.Scenarios), "scenario"), text.Count(len(draft.Calls), "outside call"))
	output.Say(c.App.Writer, "Look over the input and replies in its protocol.yaml, then: evidence run %s", asArgument(dir))
	return nil
}

// asArgument quotes a path that a shell would split.
func asArgument(path string) string {
	if strings.Contains(path, " ") {
		return `"` + path + `"`
	}
	return path
}

func workflowToRehearse(c *cli.Context) (*workflow.Workflow, error) {
	if !c.IsSet("from") {
		return scaffold.Starter()
	}
	all, err := readWorkflows(c.String("from"))
	if err != nil {
		return nil, err
	}
	if len(all) != 1 {
		return nil, hint.With(fmt.Errorf("%s holds %d workflows", c.String("from"), len(all)), "export the one to rehearse by itself")
	}
	return all[0], nil
}
