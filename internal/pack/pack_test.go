package pack_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"evidence/bundle"
	"evidence/examples"
	"evidence/internal/experiment"
	"evidence/internal/pack"
	"evidence/internal/synthetic"
	"evidence/schema"
	"evidence/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// generated returns the input for a generated run of http-retry.
func generated(t *testing.T) pack.Input {
	t.Helper()
	folder, _ := examples.Open("http-retry")
	return must(synthetic.Rows(must(experiment.Load(folder)), t.TempDir(), synthetic.Shape{}))
}

func edit(t *testing.T, path, old, replacement string) {
	t.Helper()
	content := string(must(os.ReadFile(path)))
	if !strings.Contains(content, old) {
		t.Fatalf("%s has no %q", path, old)
	}
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(content, old, replacement)), 0o666); err != nil {
		t.Fatal(err)
	}
}

func unzipped(t *testing.T) string {
	t.Helper()
	return must(must(pack.Build(generated(t))).Save(filepath.Join(t.TempDir(), "bundle")))
}

func repack(t *testing.T, dir string) *pack.Packed {
	t.Helper()
	return must(pack.Build(must(pack.FromFolder(dir, t.TempDir()))))
}

func TestTheSameInputGivesTheSameBytes(t *testing.T) {
	zipOf := func(p *pack.Packed) []byte {
		return must(os.ReadFile(must(p.Save(filepath.Join(t.TempDir(), "b.zip")))))
	}
	want := zipOf(must(pack.Build(generated(t))))

	dir := unzipped(t)
	for _, entry := range must(os.ReadDir(dir)) {
		edit(t, filepath.Join(dir, entry.Name()), "\n", "\r\n")
	}
	edit(t, filepath.Join(dir, "runs.csv"), ",", ";")
	edit(t, filepath.Join(dir, "method.md"), "-->2.714<!--", "-->stale<!--")
	edit(t, filepath.Join(dir, "summary.json"), "190", "1")
	if !bytes.Equal(zipOf(repack(t, dir)), want) {
		t.Error("packing the unzipped bundle again gave other bytes")
	}
}

func TestPrivateDetailsAreStrippedAndRecorded(t *testing.T) {
	t.Setenv("HOME", "/home/author")
	t.Setenv("USERPROFILE", "/home/author")
	dir := unzipped(t)
	edit(t, filepath.Join(dir, "workflow.json"), `"active": false`, `"active": true, "meta": {"instanceId": "author-1"}`)
	edit(t, filepath.Join(dir, "execution-checks.json"), `[]`, `[{"scenario": "control_200", "strategy": "retry", "repetition": 1,
		"responses": [{"status": 500, "body": {"stack": "Error\n    at /opt/author/x.js", "file": "no /home/author/a", "path": "/api/home/author/"}}]}]`)

	saved := must(repack(t, dir).Save(filepath.Join(t.TempDir(), "out")))
	both := string(must(os.ReadFile(filepath.Join(saved, "workflow.json")))) + string(must(os.ReadFile(filepath.Join(saved, "execution-checks.json"))))
	if strings.Count(both, "author") != 1 || !strings.Contains(both, "/api/home/author/") || !strings.Contains(both, "no ~/a") {
		t.Errorf("published:\n%s", both)
	}
	if stripped := must(verify.Path(saved, verify.Options{})).Contents.Manifest.Stripped; len(stripped) != 4 {
		t.Errorf("recorded %v", stripped)
	}
}

func TestAFailedCheckWritesNothing(t *testing.T) {
	dir := unzipped(t)
	edit(t, filepath.Join(dir, "requests.csv"), ",429,", ",200,")
	out := t.TempDir()
	if _, err := repack(t, dir).Save(filepath.Join(out, "b.zip")); err == nil || len(must(os.ReadDir(out))) > 0 {
		t.Errorf("got error %v, and files %v", err, must(os.ReadDir(out)))
	}
}

func TestFailedAttemptsAreKeptAndDisclosed(t *testing.T) {
	for _, name := range []string{"b.zip", "b"} {
		output := filepath.Join(t.TempDir(), name)
		sound := generated(t)
		digest := must(pack.Build(sound)).Report.Digest
		must(must(pack.Build(sound)).Save(output))

		partial := generated(t)
		partial.Raw, partial.Run.AbortReason = headersOnly(partial.Raw), "interrupted"
		aborted := must(must(pack.Build(partial)).Save(output))
		if got := must(verify.Path(output, verify.Options{})).Digest; aborted == output || got != digest {
			t.Errorf("%s: the aborted attempt replaced the output", name)
		}

		must(mismatch(t).Save(output))
		sound.Excluded = pack.Excluded(output, sound.Experiment.Protocol)
		must(must(pack.Build(sound)).Save(output))

		reasons := map[schema.State]string{}
		for _, attempt := range must(verify.Path(output, verify.Options{})).Contents.Manifest.Excluded {
			reasons[attempt.State] += attempt.Reason
		}
		if reasons[schema.Aborted] != "interrupted" || reasons[schema.Mismatched] != "1 of 140 observations differed from their expectation" {
			t.Errorf("%s: excluded %v", name, reasons)
		}
		if kept := must(os.ReadDir(filepath.Dir(output))); len(kept) != 3 {
			t.Errorf("%s: kept %v", name, kept)
		}
		if again := pack.Excluded(output, sound.Experiment.Protocol); len(again) != 2 {
			t.Errorf("%s: the next run would list %v", name, again)
		}
		other, _ := examples.Open("smtp-retry")
		if foreign := pack.Excluded(output, must(experiment.Load(other)).Protocol); foreign != nil {
			t.Errorf("%s: another protocol would list %v", name, foreign)
		}
	}
}

func headersOnly(files []bundle.File) []bundle.File {
	for i, f := range files {
		if header, _, isTable := bytes.Cut(must(f.ReadAll(1<<20)), []byte("\n")); isTable {
			files[i] = bundle.Bytes(f.Name, append(header, '\n'))
		}
	}
	return files
}

// mismatch returns a run in which a slow machine made one request time out.
func mismatch(t *testing.T) *pack.Packed {
	t.Helper()
	dir := unzipped(t)
	runs := filepath.Join(dir, "runs.csv")
	first := strings.Split(string(must(os.ReadFile(runs))), "\n")[1]
	edit(t, runs, first, "control_200,no_retry,1,failure,310,,1,0,0,No retry")
	return repack(t, dir)
}

func TestAnOutputFolderNeverLosesAFile(t *testing.T) {
	dir := unzipped(t)
	if err := pack.CheckOutput(dir); err != nil {
		t.Errorf("a bundle may be replaced, but: %v", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "notes.txt"), nil, fs.ModePerm); err != nil {
		t.Fatal(err)
	}
	for _, output := range []string{dir, filepath.Dir(dir), filepath.Join(dir, "notes.txt"), "."} {
		if _, err := must(pack.Build(generated(t))).Save(output); err == nil {
			t.Errorf("replaced %s", output)
		}
	}
}

func TestAMistakeDoesNotQuoteASecret(t *testing.T) {
	secret := fmt.Sprintf("k%.12x", sha256.Sum256(nil))
	for file, change := range map[string][2]string{"runs.csv": {",success,", "," + secret + ","}, "method.md": {"figure:", "figure:" + secret}} {
		dir := unzipped(t)
		edit(t, filepath.Join(dir, "method.md"), "\n", "\ntoken="+secret+"\n")
		edit(t, filepath.Join(dir, file), change[0], change[1])
		in, err := pack.FromFolder(dir, t.TempDir())
		if err == nil {
			_, err = pack.Build(in)
		}
		if err == nil || !strings.Contains(err.Error(), file) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestSavingThroughALink(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "v1.zip"), filepath.Join(dir, "latest.zip")
	if err := errors.Join(os.WriteFile(file, nil, 0o666), os.Symlink(file, link)); err != nil {
		t.Skip("no links here:", err)
	}
	must(must(pack.Build(generated(t))).Save(link))
	if !must(verify.Path(file, verify.Options{})).OK {
		t.Error("the file behind the link is not the bundle")
	}
}
