package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"evidence/internal/atomicfile"
	"evidence/internal/experiment"
	"evidence/internal/output"
	"evidence/internal/pack"
	"evidence/internal/runner"
	"evidence/schema"
)

func freezeCommand() *cli.Command {
	return &cli.Command{
		Name:      "freeze",
		Usage:     "fix an experiment's protocol and workflows before any run",
		ArgsUsage: "DIR",
		Description: `Writes DIR/frozen.json, for you to publish. From then on run refuses a changed
protocol or workflow, and readers can hold the bundle against it with
verify --frozen.

Example:
   evidence freeze my-experiment`,
		Flags:  []cli.Flag{waiveFlag()},
		Action: runFreeze,
	}
}

func runFreeze(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	dir := c.Args().First()
	path := filepath.Join(dir, schema.FreezeFile)
	e, err := experiment.Load(os.DirFS(dir))
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if _, err := os.Stat(path); err == nil {
		fmt.Fprintf(c.App.Writer, "%s still holds; nothing has changed.\n", output.Line(path))
		return nil
	}

	waived, err := waivers(c)
	if err != nil {
		return err
	}
	e.FrozenAt = time.Now().UTC().Truncate(time.Second)
	frozen, err := pack.Build(pack.Input{Experiment: e, Waivers: waived})
	if err != nil {
		return err
	}
	if !frozen.Report.OK {
		return refuse(c, dir, frozen.Report)
	}
	// No error, since the rows may be collected elsewhere.
	if _, _, err := runner.Preview(e, runner.Options{}); err != nil && e.Protocol.Tables.Len() == 0 {
		output.Say(c.App.ErrWriter, "warning: evidence run would refuse this experiment; try it before you publish the freeze")
	}
	if err := atomicfile.WriteBytes(path, frozen.Manifest); err != nil {
		return err
	}
	fmt.Fprintf(c.App.Writer, "Wrote %s. Publish it before you run.\nstate   %s\ndigest  %s\n", output.Line(path), schema.Frozen, frozen.Report.Digest)
	return nil
}
