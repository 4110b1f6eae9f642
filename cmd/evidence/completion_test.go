//go:build unix

package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"evidence/internal/testenv"
)

// typing has, for each shell, a script that loads the file "completion", types
// $LINE and Tab, and prints what comes of it. Bash and zsh need a terminal for
// that, which zsh's zpty module gives them.
var typing = map[string]string{
	"bash": inTerminal("bash --norc -i", "source ./completion"),
	"zsh":  inTerminal("zsh -f -i", "autoload -U compinit; compinit -uD; source ./completion"),
	"fish": `fish --no-config -c 'source ./completion; echo "<"(string replace -r "[^ ]*\$" "" -- $LINE)(complete -C $LINE | cut -f1 | string escape -n)">"'`,
}

// inTerminal has the shell echo the completed line, and never run it.
func inTerminal(shell, load string) string {
	return `zmodload zsh/zpty; zpty typed '` + shell + `'
zpty -w typed '` + load + `; evidence() { printf "<%s" evidence; printf " %q" "$@"; echo ">"; exit; }; echo READY$((1+1))'
zpty -r typed seen '*READY2*'
zpty -w typed "$LINE"$'\t'
zpty -r typed`
}

func TestCompletion(t *testing.T) {
	zsh := testenv.Tool(t, "zsh")
	for shell, script := range typing {
		t.Run(shell, func(t *testing.T) {
			testenv.Tool(t, shell)
			t.Chdir(t.TempDir())
			var printed strings.Builder
			run(t.Context(), []string{"evidence", "completion", shell}, nil, &printed, &printed)
			for name, content := range map[string]string{"completion": printed.String(), "my bundle.zip": ""} {
				if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			for line, want := range map[string]string{
				"evidence repro":                "evidence reproduce",
				"evidence cache rem":            "evidence cache remove",
				"evidence diff a b --tol":       "evidence diff a b --tolerance",
				"evidence run smtp-r":           "evidence run smtp-retry",
				"evidence run my":               `evidence run my\ bundle.zip`,
				"evidence verify --strict my":   `evidence verify --strict my\ bundle.zip`,
				"evidence reproduce --yes -- m": `evidence reproduce --yes -- my\ bundle.zip`,
			} {
				cmd := exec.CommandContext(t.Context(), zsh, "-fc", script)
				cmd.Env = slices.Concat(os.Environ(), []string{"LINE=" + line, "HOME=" + t.TempDir(), "TERM=vt100"})
				if got, err := cmd.CombinedOutput(); !strings.Contains(string(got), "<"+want+">") {
					t.Errorf("%q and Tab: want %q, got %q (error %v)", line, want, got, err)
				}
			}
		})
	}
}
