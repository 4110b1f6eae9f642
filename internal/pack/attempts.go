package pack

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"evidence/bundle"
	"evidence/schema"
)

// attempt is a bundle that an earlier run left at or beside an output.
type attempt struct {
	*schema.Manifest
	digest  string
	summary schema.Summary
}

func (a attempt) failed() bool { return a.State == schema.Mismatched || a.State == schema.Aborted }

func readAttempt(path string) (a attempt, ok bool) {
	b, err := bundle.Open(path)
	if err != nil {
		return a, false
	}
	defer b.Close()
	read := func(name string) []byte {
		var content []byte
		if f, ok := b.File(name); ok {
			content, _ = f.ReadAll(schema.MaxDocumentBytes)
		}
		return content
	}
	manifest := read(schema.ManifestFile)
	a.Manifest, _, err = schema.DecodeManifest(manifest)
	a.digest = bundle.Digest(manifest)
	_ = json.Unmarshal(read(schema.SummaryFile), &a.summary) // it only words the reason
	return a, err == nil
}

// split cuts an output's name where a kept attempt has its state and digest.
func split(output string) (stem, extension string) {
	if isZip(output) {
		extension = filepath.Ext(output)
	}
	return strings.TrimSuffix(output, extension), extension
}

// beside returns a name such as workflow-bundle.mismatch-0a1b2c3d.zip.
func beside(output string, state schema.State, digest string) string {
	stem, extension := split(output)
	return fmt.Sprintf("%s.%s-%.8s%s", stem, strings.ToLower(string(state)), digest, extension)
}

// Excluded lists the failed attempts at a protocol that lie at or beside
// output, and those that they list in turn, oldest first.
func Excluded(output string, protocol *schema.Protocol) []schema.Excluded {
	output = filepath.Clean(output)
	stem, _ := split(filepath.Base(output))
	entries, _ := os.ReadDir(filepath.Dir(output)) // a folder yet to be made holds none

	var excluded []schema.Excluded
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(output), entry.Name())
		if path != output && !strings.HasPrefix(entry.Name(), stem+".mismatch-") && !strings.HasPrefix(entry.Name(), stem+".aborted-") {
			continue
		}
		if a, ok := readAttempt(path); ok && a.ProtocolSHA256 == protocol.Digest() && a.Run != nil {
			excluded = append(excluded, a.Excluded...)
			if a.failed() {
				excluded = append(excluded, schema.Excluded{
					State: a.State, Reason: a.reason(), Observations: a.summary.Observations, StartedAt: a.Run.StartedAt, Digest: a.digest,
				})
			}
		}
	}
	slices.SortStableFunc(excluded, func(a, b schema.Excluded) int {
		return cmp.Or(a.StartedAt.Compare(b.StartedAt), cmp.Compare(a.Digest, b.Digest))
	})
	return slices.CompactFunc(excluded, func(a, b schema.Excluded) bool { return a.Digest == b.Digest && a.Reason == b.Reason })
}

func (a attempt) reason() string {
	if a.State == schema.Aborted {
		return cmp.Or(a.Run.AbortReason, "not all observations were made")
	}
	mismatched := 0
	for _, cell := range a.summary.Cells {
		mismatched += cell.Mismatches
	}
	return fmt.Sprintf("%d of %d observations differed from their expectation", mismatched, a.summary.Observations)
}
