// Package completion writes completion scripts for shells.
//
// A script holds all the names itself. The command-line library's own scripts
// instead evaluate the line being typed, so that a Tab can start a command.
package completion

import (
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"evidence/internal/hint"
)

// Shells lists the names that [Write] takes.
var Shells = []string{"bash", "zsh", "fish", "powershell"}

//go:embed *.tmpl
var templates embed.FS

// command is what can follow a path of command names.
type command struct {
	Path  string // such as "evidence cache remove"
	Flags []word
	Words []word // subcommands, or operands that are not files
	Files bool
}

type word struct{ Text, Usage string }

// Write writes the script for a shell. Operands has, by a command's name, the
// words to offer beside file names.
func Write(w io.Writer, shell string, app *cli.App, operands map[string][]string) error {
	if !slices.Contains(Shells, shell) {
		return hint.With(fmt.Errorf("there is no completion for %q", shell), "the shells are "+strings.Join(Shells, ", "))
	}
	script, err := template.New(shell+".tmpl").Funcs(template.FuncMap{
		// Each shell has its own way to put a quote between quotes.
		"quote": func(apostrophe, s string) string { return "'" + strings.ReplaceAll(s, "'", apostrophe) + "'" },
	}).ParseFS(templates, shell+".tmpl")
	if err != nil {
		return err
	}
	return script.Execute(w, flatten(app.Name, &cli.Command{Flags: app.Flags, Subcommands: app.Commands}, operands))
}

func flatten(path string, c *cli.Command, operands map[string][]string) []command {
	subcommands := c.VisibleCommands()
	self := command{Path: path, Files: len(subcommands) == 0}
	for _, flag := range c.VisibleFlags() {
		if described, ok := flag.(cli.DocGenerationFlag); ok && flag != cli.HelpFlag {
			self.Flags = append(self.Flags, word{"--" + flag.Names()[0], strings.ReplaceAll(described.GetUsage(), "`", "")})
		}
	}
	self.Flags = append(self.Flags, word{"--help", "show help"})
	for _, operand := range operands[c.Name] {
		self.Words = append(self.Words, word{Text: operand})
	}

	var below []command
	for _, sub := range subcommands {
		if sub.Name != "help" {
			self.Words = append(self.Words, word{sub.Name, sub.Usage})
			below = append(below, flatten(path+" "+sub.Name, sub, operands)...)
		}
	}
	return append([]command{self}, below...)
}
