package verify_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"evidence/bundle"
	"evidence/internal/secrets"
	"evidence/schema"
	"evidence/verify"
)

var madeUpToken = "ghp" + "_" + fmt.Sprintf("%.18x", sha256.Sum256([]byte("made up")))

func oneNode(nodeType, members string) string {
	return `{"connections": {}, "nodes": [{"name": "N", "type": "n8n-nodes-base.` + nodeType +
		`", "typeVersion": 1, "position": [0, 0]` + members + `}]}`
}

func inlined(workflow string) string {
	return oneNode("executeWorkflow", `, "parameters": {"source": "parameter", "workflowJson": `+strconv.Quote(workflow)+`}`)
}

func safetyZip(t *testing.T, comment string, files map[string]string) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := w.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(entry, files[name])
	}
	if err := w.SetComment(comment); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func scanZip(archive []byte, opts verify.Options) *verify.Report {
	return verify.ScanBundle("test.zip", bundle.ReadZip(bytes.NewReader(archive), int64(len(archive))), opts)
}

// verdicts lists each finding as "severity check".
func verdicts(r *verify.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, string(f.Severity)+" "+string(f.Check))
	}
	return strings.Join(slices.Compact(all), ", ")
}

func TestSafetyOfAZip(t *testing.T) {
	shell := oneNode("executeCommand", `, "disabled": true`)
	for name, c := range map[string]struct{ file, content, want string }{
		"clean":                  {"workflow.json", oneNode("noOp", ""), ""},
		"malformed reply":        {"reply.json", `{"orders": [`, ""},
		"active":                 {"workflow.json", `{"active": true, "nodes": [], "connections": {}}`, "error workflow"},
		"not importable":         {"workflow.json", `{"nodes": [], "connections": {"A": {}}}`, "error workflow"},
		"no workflow":            {"workflow.b.json", `{}`, "error workflow"},
		"two readings":           {"other.json", `{"nodes": [],` + shell[1:], "error workflow"},
		"in a Markdown fence":    {"other.json", "```json\n" + shell + "\n```", "error workflow"},
		"quoted in prose":        {"notes.md", "[1] shows " + shell, ""},
		"too large to check":     {"other.json", strings.Repeat(" ", secrets.MaxJSON) + shell, "error workflow"},
		"live trigger":           {"workflow.json", oneNode("cron", ""), "warning workflow"},
		"disabled trigger":       {"workflow.json", oneNode("cron", `, "disabled": true`), ""},
		"reference":              {"workflow.json", oneNode("slack", `, "credentials": {"slackApi": "Ann's"}`), "error credentials"},
		"inline reference":       {"workflow.json", inlined(oneNode("slack", `, "credentials": {"slackApi": "Ann's"}`)), "error credentials"},
		"private metadata":       {"workflow.json", oneNode("wait", `, "webhookId": "w"`), "warning credentials"},
		"secret in a cell":       {"runs.csv", "a,b\n1," + madeUpToken + "\n", "error credentials"},
		"secret in a name":       {madeUpToken + ".txt", "", "error credentials"},
		"secret in a folder":     {madeUpToken + "/", "", "error credentials"},
		"secret as a key":        {"data.json", `{"` + madeUpToken + `": 1}`, "error credentials"},
		"secret in clutter":      {".DS_Store", "\x00" + madeUpToken, "note archive, error credentials"},
		"program in clutter":     {"__MACOSX/._a", "\x7fELF", "note archive, error executables"},
		"script":                 {"run.bat", "echo", "error executables"},
		"unknown type":           {"notes.docx", "", "error executables"},
		"shell node":             {"workflow.json", shell, "error executables"},
		"shell under any name":   {"notes/copy.txt", "\ufeff[" + shell + "]", "error executables"},
		"shell in an API reply":  {"reply.json", `{"data": [` + shell + `]}`, "error executables"},
		"inline shell":           {"workflow.json", inlined(inlined(shell)), "error executables"},
		"shell in an expression": {"workflow.json", inlined("={{ " + shell + " }}"), "error executables"},
		"unreadable inline":      {"workflow.json", inlined("{"), "error workflow"},
		"fetched sub-workflow":   {"workflow.json", oneNode("executeWorkflow", `, "parameters": {"source": "url"}`), "warning executables"},
	} {
		t.Run(name, func(t *testing.T) {
			r := scanZip(safetyZip(t, "", map[string]string{"method.md": "# Method", c.file: c.content}), verify.Options{})
			if got := verdicts(r); got != c.want || r.OK == strings.Contains(c.want, "error") {
				t.Errorf("got %q, want %q: %+v", got, c.want, r.Findings)
			}
			if strings.Contains(fmt.Sprint(*r), madeUpToken[4:]) {
				t.Errorf("the report shows the secret: %+v", r.Findings)
			}
		})
	}
}

func TestSecretInAZipComment(t *testing.T) {
	archive := safetyZip(t, "made with "+madeUpToken, map[string]string{"method.md": ""})
	r := scanZip(archive, verify.Options{})
	if verdicts(r) != "error credentials" {
		t.Fatalf("got %+v", r.Findings)
	}
	for reason, want := range map[string]string{"revoked": "note credentials", " ": "error credentials"} {
		waived := scanZip(archive, verify.Options{Waivers: []schema.Waiver{{Fingerprint: r.Findings[0].Fingerprint, Reason: reason}}})
		if verdicts(waived) != want {
			t.Errorf("waived with the reason %q: got %+v", reason, waived.Findings)
		}
	}
}

func TestWhatCannotBeReadIsNotPassed(t *testing.T) {
	archive := safetyZip(t, "", map[string]string{"method.md": ""})
	for _, result := range scanZip(archive[:len(archive)-5], verify.Options{}).Checks {
		if result.Status == verify.Passed {
			t.Errorf("%s passed", result.Check)
		}
	}
}

func TestScanLooksIntoTheZipsOfAFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.ZIP"), safetyZip(t, "", map[string]string{"notes.md": madeUpToken}), 0o666); err != nil {
		t.Fatal(err)
	}
	r, err := verify.Scan(dir, verify.Options{})
	if err != nil || r.OK || verdicts(r) != "error credentials" || r.Findings[0].File != "a.ZIP" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestLiveTriggersMustBeDeclared(t *testing.T) {
	for declaration, want := range map[string]verify.Severity{"": verify.Error, "trigger: N": verify.Note, "idle_triggers: [N]": verify.Note} {
		protocol, err := schema.ParseProtocol([]byte("id: a\ntitle: A\nrepetitions: 1\nscenarios: {ok: {expect: {default: {}}}}\nlimits: [None.]\n" + declaration))
		if err != nil {
			t.Fatal(err)
		}
		workflow := []byte(oneNode("webhook", `, "parameters": {}`))
		manifest, err := schema.Encode(schema.Manifest{
			Format: schema.Format, State: schema.Frozen, Protocol: protocol.JSON, ProtocolSHA256: protocol.Digest(),
			Files: []schema.Listed{schema.List(schema.WorkflowFile, workflow)},
		})
		if err != nil {
			t.Fatal(err)
		}
		b := bundle.New(bundle.Bytes(schema.ManifestFile, manifest), bundle.Bytes(schema.WorkflowFile, workflow))
		if got := verdicts(verify.ScanBundle("", b, verify.Options{})); got != string(want)+" workflow" {
			t.Errorf("%q: got %q, want %s", declaration, got, want)
		}
	}
}
