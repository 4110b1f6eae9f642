package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"evidence/internal/jsondiff"
	"evidence/internal/jsontree"
	"evidence/internal/secrets"
	"evidence/internal/text"
	"evidence/schema"
	"evidence/verify"
)

// compareJSON lists where two values with a JSON form differ, by pointer.
func compareJSON(where string, a, b any) []Difference {
	var all []Difference
	for d := range jsondiff.All(jsondiff.Tree(a), jsondiff.Tree(b)) {
		all = append(all, Difference{where, d.Pointer, d.Left, d.Right})
	}
	return all
}

// compareNamed lists the names whose values differ. An empty value is none.
func compareNamed(where string, a, b map[string]string) []Difference {
	var all []Difference
	for _, name := range sortedKeys(a, b) {
		if a[name] != b[name] {
			all = append(all, Difference{where, name, cmp.Or(a[name], nothing), cmp.Or(b[name], nothing)})
		}
	}
	return all
}

func sortedKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func compareProtocols(a, b verify.Contents) []Difference {
	if a.Manifest.ProtocolSHA256 == b.Manifest.ProtocolSHA256 {
		return compareNamed("", bodyFiles(a), bodyFiles(b))
	}
	return append(compareJSON("", redacted(a.Protocol), redacted(b.Protocol)), compareNamed("", bodyFiles(a), bodyFiles(b))...)
}

// redacted returns a protocol without any secret that was waived.
func redacted(p *schema.Protocol) any {
	tree, err := jsontree.Parse(p.JSON)
	if err != nil {
		return "a protocol too large to compare, with the digest " + p.Digest()
	}
	secrets.RedactJSON(tree)
	return tree
}

// bodyFiles describes the files that the protocol's replies are read from.
func bodyFiles(c verify.Contents) map[string]string {
	names, files := c.Protocol.BodyFiles(), map[string]string{}
	for _, f := range c.Manifest.Files {
		if _, isBody := slices.BinarySearch(names, f.Path); isBody {
			files[f.Path] = fmt.Sprintf("%s, SHA-256 %.12s", text.Count(int(f.Bytes), "byte"), f.SHA256)
		}
	}
	return files
}

func compareEnvironments(a, b *schema.Manifest) []Difference {
	return compareNamed("", environment(a), environment(b))
}

func environment(m *schema.Manifest) map[string]string {
	run := provenance(m)
	facts := map[string]string{
		"source": string(run.Source), "evidence": run.Evidence, "n8n": run.N8N, "image": run.Image,
		"node": run.Node, "os": run.OS, "driver": run.Driver,
	}
	if run.Parallel > 0 {
		facts["parallel"] = strconv.Itoa(run.Parallel)
	}
	if len(m.Excluded) > 0 {
		facts["excluded attempts"] = strconv.Itoa(len(m.Excluded))
	}
	return facts
}
