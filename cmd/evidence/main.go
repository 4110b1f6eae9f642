// Command evidence rehearses an n8n workflow against local fixtures, packs what
// happened into a bundle, and verifies such bundles.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"evidence/internal/hint"
	"evidence/internal/output"
	"evidence/internal/secrets"
	"evidence/internal/version"
)

// The exit status of every command.
const (
	exitPassed   = 0
	exitFindings = 1
	exitTrouble  = 2
)

// errFindings is what a command returns once it has reported findings.
var errFindings = errors.New("findings")

func commands() []*cli.Command {
	return []*cli.Command{
		// Authors.
		initCommand(),
		adoptCommand(),
		runCommand(),
		examplesCommand(),
		freezeCommand(),
		packCommand(),
		cleanCommand(),
		fillCommand(),
		signCommand(),

		// Readers.
		verifyCommand(),
		reportCommand(),
		inspectCommand(),
		scanCommand(),
		reproduceCommand(),
		diffCommand(),
		fixturesCommand(),

		// Housekeeping.
		cacheCommand(),
		completionCommand(),
	}
}

func main() {
	delayFirstCollection()
	trustOwnSchemas()
	os.Exit(run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var badTopic error // of a request for help
	app := &cli.App{
		Name:                      "evidence",
		Usage:                     "rehearse an n8n workflow, and let anyone check the numbers",
		Version:                   version.String(),
		Commands:                  commands(),
		Action:                    unknownCommand,
		Reader:                    stdin,
		Writer:                    stdout,
		ErrWriter:                 stderr,
		DisableSliceFlagSeparator: true,
		OnUsageError:              badFlag,
		ExitErrHandler:            func(*cli.Context, error) {}, // the default calls os.Exit
		CommandNotFound: func(c *cli.Context, topic string) {
			badTopic = usageError(c, fmt.Errorf("help was asked for, and %q is not a command", topic))
		},
	}
	tame(app.Commands)

	err := app.RunContext(ctx, flagsFirst(app.Commands, args))
	switch err = cmp.Or(err, badTopic); {
	case err == nil:
		return exitPassed
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		printError(stderr, err)
		return exitTrouble
	}
}

// printError may be given text from a stranger's file.
func printError(w io.Writer, err error) {
	message := "evidence: " + err.Error()
	if advice := hint.Of(err); advice != "" {
		message += "\nhint: " + advice
	}
	indent := ""
	for line := range strings.SplitSeq(secrets.Redact(message), "\n") {
		fmt.Fprintln(w, indent+output.Line(line))
		indent = "  "
	}
}
