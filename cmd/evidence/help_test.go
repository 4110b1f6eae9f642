package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(path string, all []*cli.Command)
	check = func(path string, all []*cli.Command) {
		for _, command := range all {
			path := path + " " + command.Name
			var help strings.Builder
			if status := run(t.Context(), strings.Fields(path+" --help"), nil, &help, &help); status != exitPassed {
				t.Errorf("%s --help exits with %d", path, status)
			}
			_, examples, _ := strings.Cut(command.Description, "Example:\n")
			if !strings.Contains(help.String(), "Example:") || !strings.Contains(examples, path) {
				t.Errorf("the help of %s has no example of it", path)
			}
			for line := range strings.Lines(examples) {
				for _, unknown := range unknownWords(line) {
					t.Errorf("the example %q uses %s, which does not exist", strings.TrimSpace(line), unknown)
				}
			}
			check(path, command.Subcommands)
		}
	}
	check("evidence", commands())

	if got := unknownWords("evidence verify --strict --strcit=1 x && evidence vrify | grep -q x"); !slices.Equal(got, []string{"--strcit=1", "vrify"}) {
		t.Errorf("in a faulty example, found %q", got)
	}
}

// unknownWords returns the commands and flags of ours that a shell line names in vain.
func unknownWords(line string) (unknown []string) {
	for _, call := range strings.Split(line, "evidence ")[1:] {
		if end := strings.IndexAny(call, "|&;)#"); end >= 0 {
			call = call[:end]
		}
		command := &cli.Command{Subcommands: commands()}
		for word := range strings.FieldsSeq(call) {
			name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
			switch {
			case strings.HasPrefix(word, "-") && name != "":
				if !slices.ContainsFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) }) {
					unknown = append(unknown, word)
				}
			case command.Command(word) != nil:
				command = command.Command(word)
			case len(command.Subcommands) > 0:
				unknown = append(unknown, word)
			}
		}
	}
	return unknown
}
