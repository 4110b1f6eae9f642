package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"evidence/bundle"
	"evidence/examples"
	"evidence/internal/atomicfile"
	"evidence/internal/experiment"
	"evidence/internal/pack"
	"evidence/internal/synthetic"
	"evidence/schema"
)

const workflowFiles = 2000

// An input is a bundle as a zip and unzipped, or only a folder.
type input struct{ name, zip, folder string }

func inputIn(dir, name string) input {
	return input{name, filepath.Join(dir, "bundle.zip"), filepath.Join(dir, "files")}
}

// prepare returns an input, which it generates if need be. That takes another
// process, since Linux counts a parent's peak memory as its children's too.
func (b *bench) prepare(name string) (input, error) {
	dir := filepath.Join(b.inputs, name)
	if _, err := os.Stat(dir); err == nil {
		return inputIn(dir, name), nil
	}
	self, err := os.Executable()
	if err != nil {
		return input{}, err
	}
	if output, err := exec.Command(self, "-inputs", b.inputs, "-generate", name).CombinedOutput(); err != nil {
		return input{}, fmt.Errorf("generating %s: %w\n%s", name, err, output)
	}
	return inputIn(dir, name), nil
}

func (b *bench) generate(name string) error {
	draft := filepath.Join(b.inputs, name+".draft")
	in := inputIn(draft, name)
	if err := errors.Join(os.RemoveAll(draft), os.MkdirAll(in.folder, 0o777)); err != nil {
		return err
	}
	if err := in.write(); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(b.inputs, name))
}

func (in input) write() error {
	const repetitions = 45_000 // of 12 observations and 22 requests
	switch in.name {
	case "million":
		return in.orders(synthetic.Scale{Repetitions: repetitions}, synthetic.Shape{})
	case "ten-million":
		return in.orders(synthetic.Scale{Repetitions: 10 * repetitions}, synthetic.Shape{})
	case "shuffled":
		return in.orders(synthetic.Scale{Repetitions: repetitions}, synthetic.Shape{Shuffled: true})
	case "scenarios":
		return in.orders(synthetic.Scale{Repetitions: 10, Copies: 900}, synthetic.Shape{})
	case "long-cells":
		return in.orders(synthetic.Scale{Repetitions: 120}, synthetic.Shape{Path: synthetic.LongPath})
	case "large-json":
		return in.orders(synthetic.Scale{Repetitions: 2000, PublishAll: true}, synthetic.Shape{})
	case "keywords":
		return in.orders(synthetic.Scale{Repetitions: 5000}, synthetic.Shape{Path: synthetic.KeywordPath})
	case "endless-row":
		return in.endlessRow()
	case "workflows":
		return synthetic.Workflows(in.folder, workflowFiles)
	}
	if !isExample(in.name) {
		return fmt.Errorf("no input is called %s", in.name)
	}
	published, err := os.ReadFile(exampleBundle(in.name))
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(in.zip, published, 0o666), in.unzip())
}

// exampleBundle is the bundle of a real run, seen from the repository's root.
func exampleBundle(name string) string { return filepath.Join("examples", name, "workflow-bundle.zip") }

// orders packs generated rows for a larger timeout-idempotency.
func (in input) orders(scale synthetic.Scale, shape synthetic.Shape) error {
	folder, _ := examples.Open("timeout-idempotency")
	e, err := experiment.Load(folder)
	if err != nil {
		return err
	}
	if err := scale.Apply(e); err != nil {
		return err
	}
	shape.Keyed = "retry_with_key"
	rows, err := synthetic.Rows(e, in.folder, shape)
	if err != nil {
		return err
	}
	packed, err := pack.Build(rows)
	if err != nil {
		return err
	}
	if _, err := packed.Save(in.zip); err != nil {
		return fmt.Errorf("%w: %v", err, packed.Report.Findings)
	}
	return errors.Join(os.RemoveAll(in.folder), in.unzip())
}

func (in input) unzip() error {
	archive, err := zip.OpenReader(in.zip)
	if err != nil {
		return err
	}
	defer archive.Close()
	return os.CopyFS(in.folder, archive)
}

// endlessRow writes a bundle whose requests.csv is one line of 512 MiB.
func (in input) endlessRow() error {
	if err := in.orders(synthetic.Scale{Repetitions: 1}, synthetic.Shape{}); err != nil {
		return err
	}
	line := bundle.Bytes(schema.RequestsFile, []byte(strings.Repeat("0,", 256<<20)))
	if err := os.Remove(filepath.Join(in.folder, line.Name)); err != nil {
		return err
	}
	return atomicfile.Write(in.zip, func(w io.Writer) error {
		return bundle.Write(w, append(bundle.ReadFS(os.DirFS(in.folder)).Files, line))
	})
}
