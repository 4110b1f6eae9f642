package verify

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"evidence/bundle"
	"evidence/schema"
)

var safetyChecks = []check{
	{Archive, checkArchive},
	{Workflow, checkWorkflow},
	{Credentials, checkCredentials},
	{Executables, checkExecutables},
}

// Scan runs only the safety checks, on any file, folder or zip. Of opts it
// heeds Strict, Waivers and AcceptWaivers.
//
// A zip, and a folder that is a bundle, are held to the rules for bundles.
// Other files are taken for working copies: there a secret or a program is an
// error, and what packing would strip or refuse is a warning. The error is for
// a path that cannot be opened.
func Scan(path string, opts Options) (*Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() && !isBundleFolder(path) {
		return scanFolder(path, opts)
	}
	b, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	return ScanBundle(path, b, opts), nil
}

// ScanBundle is [Scan] for what is open already, which the report calls name.
func ScanBundle(name string, b *bundle.Bundle, opts Options) *Report {
	s := newSubject(b, opts)
	s.loose, s.safetyOnly = b.Kind == bundle.Loose, true
	s.read()
	checks := safetyChecks
	if s.loose && !s.partlyRead() {
		checks = checks[1:] // being a single file is no fault here
	}
	report := s.run(name, checks)
	s.redact(report)
	return report
}

// isBundleFolder tells a bundle's manifest from any other of that name.
func isBundleFolder(path string) bool {
	manifest := filepath.Join(path, schema.ManifestFile)
	if info, err := os.Lstat(manifest); err != nil || !info.Mode().IsRegular() || info.Size() > schema.MaxDocumentBytes {
		return false
	}
	content, _ := os.ReadFile(manifest) // scanFolder reports a file that it cannot read
	return bytes.Contains(content, []byte(`"protocol_sha256"`))
}

// scanFolder scans a tree such as a repository, to which a bundle's limits and
// rules for names do not apply.
func scanFolder(path string, opts Options) (*Report, error) {
	b, err := listFolder(path)
	if err != nil {
		return nil, err
	}
	s := newSubject(b, opts)
	s.loose, s.safetyOnly, s.manifestFile = true, true, nil
	s.read()

	var inZips []*Report
	for _, f := range s.files {
		if bytes.HasPrefix(f.head, []byte("PK\x03\x04")) && strings.EqualFold(filepath.Ext(f.Name), ".zip") {
			if inner, err := Scan(filepath.Join(path, f.Name), opts); err == nil {
				f.zipScanned, inner.Path = true, f.Name
				inZips = append(inZips, inner)
			}
		}
	}
	report := s.run(path, safetyChecks)
	for _, inner := range inZips {
		report.absorb(inner)
	}
	s.redact(report)
	return report, nil
}

// listFolder lists every file but Git's own.
func listFolder(path string) (*bundle.Bundle, error) {
	b := &bundle.Bundle{Kind: bundle.Folder}
	fsys := os.DirFS(path)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil && name == ".":
			return err
		case err != nil:
			b.Problems = append(b.Problems, bundle.Problem{File: name, Message: "cannot be read: " + err.Error(), Hint: "check its permissions"})
		case info.IsDir() && info.Name() == ".git":
			return fs.SkipDir
		case info.Mode().IsRegular():
			b.Files = append(b.Files, bundle.File{Name: name, Size: info.Size(), Open: func() (io.ReadCloser, error) { return fsys.Open(name) }})
		case !info.IsDir():
			b.Problems = append(b.Problems, bundle.Problem{
				File: name, Message: "is a link or special file, and was not followed", Hint: "scan what it points to by its own path", Note: true,
			})
		}
		return nil
	})
	return b, err
}

// absorb adds the report on a zip to that on the folder which holds it.
func (r *Report) absorb(zip *Report) {
	r.OK = r.OK && zip.OK
	for i, result := range zip.Checks {
		if result.Status == Failed {
			r.Checks[i].Status = Failed
		}
	}
	for _, f := range zip.Findings {
		if f.File != "" {
			f.Message = "in " + f.File + ": " + f.Message
		}
		f.File, f.Line = zip.Path, 0
		r.Findings = append(r.Findings, f)
	}
}
