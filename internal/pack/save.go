package pack

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"evidence/internal/atomicfile"
	"evidence/internal/hint"
	"evidence/schema"
)

// Save writes the bundle to output, a zip if the name ends in .zip and else a
// folder, and returns where it now is. Nothing that shows a failure is ever
// lost: an aborted attempt goes beside the output and leaves that as it was,
// and a mismatch that is already there is moved beside it.
func (p *Packed) Save(output string) (string, error) {
	if !p.Report.OK {
		return "", errors.New("the bundle has not passed its checks")
	}
	output = filepath.Clean(output)
	if info, err := os.Lstat(output); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		// Renaming would replace the link, and leave the old bundle behind it.
		if output, err = filepath.EvalSymlinks(output); err != nil {
			return "", err
		}
	}
	if p.Report.State == schema.Aborted {
		output = beside(output, schema.Aborted, p.Report.Digest)
	}
	if err := CheckOutput(output); err != nil {
		return "", err
	}

	draft := filepath.Join(filepath.Dir(output), "."+filepath.Base(output)+"."+rand.Text())
	defer os.RemoveAll(draft)
	if err := p.write(draft, isZip(output)); err != nil {
		return "", err
	}
	if earlier, ok := readAttempt(output); ok && earlier.failed() && earlier.digest != p.Report.Digest {
		if err := replace(output, beside(output, earlier.State, earlier.digest)); err != nil {
			return "", err
		}
	}
	return output, replace(draft, output)
}

func isZip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

func (p *Packed) write(path string, asZip bool) error {
	if asZip {
		if p.zipErr != nil {
			return p.zipErr
		}
		return atomicfile.WriteBytes(path, p.zip.Bytes())
	}
	for _, f := range p.files {
		err := atomicfile.Write(filepath.Join(path, f.Name), func(w io.Writer) error {
			in, err := f.Open()
			if err != nil {
				return err
			}
			defer in.Close()
			_, err = io.Copy(w, in)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// replace renames, also over a folder, which a rename alone cannot.
func replace(from, to string) error {
	if info, err := os.Stat(to); err != nil || !info.IsDir() {
		return os.Rename(from, to)
	}
	old := from + ".old"
	if err := os.Rename(to, old); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return errors.Join(err, os.Rename(old, to))
	}
	return os.RemoveAll(old)
}

// CheckOutput says, before any work is done, whether a bundle could be saved to
// output without harm. A folder must be new, empty, or hold only a bundle.
func CheckOutput(output string) error {
	const advice = "name a file that ends in .zip, or a new folder"
	info, err := os.Stat(output)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir() == isZip(output):
		return hint.With(fmt.Errorf("%s is in the way", output), advice)
	case !info.IsDir():
		return nil
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(here, info) {
		return hint.With(errors.New("the output cannot replace the working directory"), advice)
	}

	entries, err := os.ReadDir(output)
	if err != nil {
		return err
	}
	earlier, isBundle := readAttempt(output)
	for _, entry := range entries {
		if !isBundle || !earlier.holds(entry.Name()) {
			return hint.With(fmt.Errorf("%s holds %s, which would be lost", output, entry.Name()), advice)
		}
	}
	return nil
}

func (a attempt) holds(name string) bool {
	return name == schema.ManifestFile || name == schema.SignatureFile || name == ".DS_Store" ||
		slices.ContainsFunc(a.Files, func(f schema.Listed) bool { return f.Path == name })
}
