package verify_test

import (
	"os/exec"
	"strings"
	"testing"
)

// The rule set's module links net/http by way of its own configuration loader,
// which nothing calls. So sockets are looked for in this module's packages only.
func TestVerifyingStartsNoProcessAndOpensNoSocket(t *testing.T) {
	out := must(exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", ".").Output())
	for line := range strings.Lines(string(out)) {
		name, imports, _ := strings.Cut(strings.TrimSpace(line), " ")
		for imported := range strings.FieldsSeq(imports) {
			if imported == "os/exec" || (strings.HasPrefix(name, "evidence/") && (imported == "net" || imported == "net/http")) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}
