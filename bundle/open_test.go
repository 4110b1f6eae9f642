package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"evidence/internal/testenv"
	"evidence/schema"
)

func open(t *testing.T, path string) *Bundle {
	t.Helper()
	b, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

func saved(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o666))
	return path
}

func TestOpen(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, filepath.Join(dir, "my bundle"))
	wantSample(t, open(t, filepath.Join(dir, "my bundle")))
	wantSample(t, open(t, dir))
	wantSample(t, open(t, saved(t, "download", with(t))))

	if _, err := Open(filepath.Join(dir, "missing.zip")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing path gives %v", err)
	}
}

func TestAccidentsAreNamed(t *testing.T) {
	for want, content := range map[string]string{
		"did not start":       "",
		"web page":            "\n<!DOCTYPE html><title>Sign in</title>",
		"git lfs pull":        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
		"is JSON":             `{"message":"Not Found"}`,
		"another kind":        "\x1f\x8b\x08",
		"verify the zip insi": string(zipOf(t, named("dist/workflow-bundle.zip", string(with(t))))),
	} {
		wantFailure(t, open(t, saved(t, "bundle.zip", []byte(content))), want)
	}
	wantFailure(t, open(t, filepath.Dir(saved(t, "bundle.zip", with(t)))), "give the zip itself")
	wantFailure(t, open(t, saved(t, schema.ManifestFile, []byte("{}"))), "give the folder")
}

func TestLooseFileIsOfferedForScanning(t *testing.T) {
	b := open(t, saved(t, "workflow.json", []byte("{}")))
	wantFailure(t, b, "evidence scan")
	if contents, _ := examine(b); b.Kind != Loose || contents["workflow.json"] != "{}" {
		t.Errorf("got a %s that holds %v", b.Kind, contents)
	}
}

func TestLinksInFoldersAreNotFollowed(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, dir)
	outside := saved(t, "private.txt", []byte("private"))
	if err := errors.Join(os.Symlink(outside, filepath.Join(dir, "file")), os.Symlink(filepath.Dir(outside), filepath.Join(dir, "folder"))); err != nil {
		t.Skip(err)
	}
	b := open(t, dir)
	wantFailure(t, b, "file: is a link")
	wantFailure(t, b, "folder: is a link")
	if len(b.Files) != len(sample()) {
		t.Errorf("got files %v", b.Files)
	}
}

func TestFileThatChangesAfterOpening(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, dir)
	b := open(t, dir)
	must(t, os.WriteFile(filepath.Join(dir, "empty.csv"), []byte("grown"), 0o666))
	wantFailure(t, b, "stated size")
}

func TestFolderLimits(t *testing.T) {
	wide := make(fstest.MapFS)
	for i := range MaxEntries + 1 {
		wide[fmt.Sprint(i)] = &fstest.MapFile{}
	}
	wantFailure(t, ReadFS(wide), "files and folders")
	wantFailure(t, ReadFS(fstest.MapFS{strings.Repeat("x/", 2*MaxDepth) + "x": {}}), "deeper")
}

func TestReadAllKeepsItsLimit(t *testing.T) {
	if _, err := Bytes("x", []byte("12345")).ReadAll(4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestZippedAgainByInfoZip(t *testing.T) {
	program := testenv.Tool(t, "zip")
	dir := t.TempDir()
	writeSample(t, filepath.Join(dir, "my bundle"))
	for _, options := range []string{"-r", "-r -0", "-r -9 -X", "-r -fz", "-r -fd", "-r -fd -0"} {
		t.Run(options, func(t *testing.T) {
			archive := filepath.Join(t.TempDir(), "again.zip")
			cmd := exec.Command(program, append(strings.Fields(options), archive, "my bundle")...)
			cmd.Dir = dir
			must(t, cmd.Run())
			wantSample(t, open(t, archive))
		})
	}
}
