package schema

import (
	"io/fs"
	"strings"
	"testing"
)

const workflowJSON = `{"active": "false", "pinData": null, "connections": {"a": {"main": [null, []]}, "A": {}},
"nodes": [{"name": "a", "type": "x.y", "typeVersion": 1.1, "position": [0, 0], "parameters": {"k": 1, "K": 2}}]}`

func TestAFileHasOneReading(t *testing.T) {
	if err := Validate(WorkflowFile, []byte(workflowJSON)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, new, want string }{
		{`"pinData"`, `"active"`, "workflow.json:1: /active: not strict JSON: duplicate"},
		{`"pinData"`, `"Active"`, "/active: another key differs from this one only in case"},
		{`"position"`, `"Type": "z", "position"`, "/nodes/0/type: another key differs"},
		{`}}]}`, `}}]} {}`, "workflow.json:2: not strict JSON"},
		{`}}]}`, ``, "unexpected EOF"},
		{`1.1`, `NaN`, "not strict JSON"},
		{`1.1`, `1e9999999`, "/nodes/0/typeVersion: the number is out of range"},
		{`"x.y"`, "\"\xff\"", "UTF-8"},
		{`null`, strings.Repeat("[", MaxDepth+1), "nested deeper than the limit"},
		{`null`, `"` + strings.Repeat("x", MaxDocumentBytes) + `"`, "larger than the limit"},
		{`"type": "x.y", `, ``, "/nodes/0: missing properties: 'type'"},
	} {
		err := Validate(WorkflowFile, []byte(strings.Replace(workflowJSON, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %s", c.new, err, c.want)
		}
	}
}

func manifestJSON(tb testing.TB) []byte {
	tb.Helper()
	p, err := ParseProtocol([]byte(protocolYAML))
	if err != nil {
		tb.Fatal(err)
	}
	data, err := Encode(Manifest{Format: Format, State: Frozen, Protocol: p.JSON, ProtocolSHA256: p.Digest()})
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestDecodeManifest(t *testing.T) {
	sound := string(manifestJSON(t))
	if m, p, err := DecodeManifest([]byte(sound)); err != nil || m.ProtocolSHA256 != p.Digest() {
		t.Fatalf("a round trip gives %v", err)
	}
	for _, c := range []struct{ old, new, want string }{
		{`"format": 1`, `"format": 2, "new": true`, "this release reads formats up to 1"},
		{`"state"`, `"State": "VERIFIED", "state"`, "/State: unknown field"},
		{`"state"`, `"frozen_at": "yesterday", "state"`, "/frozen_at"},
		{`"state"`, `"run": {"source": "evidence"}, "state"`, "/run: missing properties"},
		{`"repetitions": 2`, `"repetitions": 0`, "/protocol/repetitions: must be >= 1"},
		{`"files": []`, `"files": [{"path": "../x", "bytes": 0, "sha256": ""}]`, "/files/0/path"},
	} {
		_, _, err := DecodeManifest([]byte(strings.Replace(sound, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestOurOwnSchemasAreClosed(t *testing.T) {
	files, _ := fs.Glob(Files, "*.schema.json")
	if len(files) != 7 {
		t.Fatalf("got schemas %v", files)
	}
	var visit func(file string, tree any)
	visit = func(file string, tree any) {
		rule, _ := tree.(map[string]any)
		if rule["type"] != nil && rule["properties"] != nil && rule["additionalProperties"] == nil {
			t.Errorf("%s: open object %v", file, rule)
		}
		for _, child := range rule {
			visit(file, child)
		}
	}
	for _, file := range files {
		s := lazySchema(file)
		s.compiled()
		if file != "workflow.schema.json" {
			visit(file, s.source())
		}
	}
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	for text, want := range map[Text]string{"": "", "a=b": "a=b", "'t": "'t", "=1": "'=1", "@x": "'@x", "-1": "'-1", "'+1": "''+1"} {
		cell, _ := text.MarshalCSV()
		if back := Text(Unguard([]byte(cell))); cell != want || back != text {
			t.Errorf("%q is written %q and read %q", text, cell, back)
		}
	}
}

func FuzzDecodeManifest(f *testing.F) {
	f.Add(manifestJSON(f))
	f.Add([]byte(workflowJSON))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = Validate(WorkflowFile, data)
		_, _ = DecodeCaptures(data)
		if m, p, err := DecodeManifest(data); err == nil && (m.Format != Format || len(p.Cells()) == 0) {
			t.Errorf("accepted format %d with cells %v", m.Format, p.Cells())
		}
	})
}
