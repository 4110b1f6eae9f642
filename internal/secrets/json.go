package secrets

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"

	"evidence/internal/jsontree"
)

// maxEmbedded is how deep JSON within JSON strings is parsed. Below that it is
// still read as text.
const maxEmbedded = 4

// ScanJSON returns the secrets in a JSON document: in its keys, in its values
// given the names they stand under, and in JSON inside its strings.
func ScanJSON(root *jsontree.Value) []Match {
	var w walker
	w.document(root)
	return w.matches
}

// A walker visits every key and value of a document.
type walker struct {
	collector
	path []string
	// The workflow node being visited, if any, whose path has nodeDepth steps.
	nodeID, nodeName string
	nodeDepth        int
	// holder is the outermost string whose content is being visited as JSON.
	holder   *jsontree.Value
	embedded int
	// holders lists the value that each match was found in.
	holders []*jsontree.Value
}

func (w *walker) document(root *jsontree.Value) {
	w.value(root, "", noSlot)
	for i, item := range append(root.Items(), root) {
		if isCredentialExport(item) {
			if w.path = nil; item != root {
				w.path = []string{strconv.Itoa(i)}
			}
			w.path = append(w.path, "data")
			w.report(item.Get("data"), span{rule: CredentialExport})
		}
	}
}

// isCredentialExport recognises an entry of n8n export:credentials --decrypted.
// An encrypted one is found by its ciphertext.
func isCredentialExport(v *jsontree.Value) bool {
	kind := v.Get("type").Text()
	return v.Get("data").Kind() == jsontree.Object && v.Get("name") != nil &&
		(v.Get("isManaged") != nil || v.Get("nodesAccess") != nil || endsInAny(kind, "Api", "Auth", "OAuth2") ||
			slices.Contains([]string{"smtp", "imap", "postgres", "mySql", "mongoDb", "redis", "aws", "ftp", "sftp", "sshPassword"}, kind))
}

func (w *walker) value(v *jsontree.Value, name string, s slot) {
	if w.full() {
		return
	}
	switch v.Kind() {
	case jsontree.Object:
		w.object(v, name, s)
	case jsontree.Array:
		items := v.Items()
		for i, item := range items {
			if len(items) == 2 && i == 1 && s == noSlot { // ["X-Api-Key", "…"]
				name = items[0].Text()
				s = min(slotOf(name), tokenSlot)
			}
			w.step(strconv.Itoa(i), func() { w.value(item, name, s) })
		}
	case jsontree.String, jsontree.Number:
		w.scalar(v, name, s)
	}
}

// step visits a child. Inside a string, matches keep the string's pointer.
func (w *walker) step(name string, visit func()) {
	if w.holder != nil {
		visit()
		return
	}
	w.path = append(w.path, name)
	visit()
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) object(v *jsontree.Value, outerName string, outer slot) {
	if w.nodeDepth == 0 && w.holder == nil && len(w.path) >= 2 && w.path[len(w.path)-2] == "nodes" {
		w.nodeID, w.nodeName, w.nodeDepth = clip(v.Get("id").Text()), clip(v.Get("name").Text()), len(w.path)
		defer func() { w.nodeID, w.nodeName, w.nodeDepth = "", "", 0 }()
	}
	label, labelled := "", false
	for _, m := range v.Members() {
		name, s := m.Name, slotOf(m.Name)
		if s == bareKeySlot && w.holder == nil {
			s = noSlot
		}
		if isValueMember(name) {
			if !labelled {
				label, labelled = labelOf(v), true
			}
			if name, s = label, slotOf(label); label == "" && outer > weakSlot {
				name, s = outerName, outer // {"apiKey": {"value": "…"}}
			}
		}
		w.step(m.Name, func() {
			w.text(m.Value, m.Name, nil)
			w.value(m.Value, name, s)
		})
	}
}

// isValueMember and labelOf know n8n's ways to write a header, a parameter or
// a field as a pair.
func isValueMember(name string) bool {
	return name == "value" || name == "stringValue" || name == "fieldValue" || name == "defaultValue" || name == "rightValue" || name == "value2"
}

func labelOf(pair *jsontree.Value) string {
	for _, member := range [...]string{"name", "key", "fieldId", "fieldName"} {
		if label := pair.Get(member).Text(); label != "" {
			return label
		}
	}
	// An IF node that compares {{ $json.headers.authorization }} with a literal.
	compared := strings.TrimRight(cmp.Or(pair.Get("leftValue").Text(), pair.Get("value1").Text()), ` }]"'`)
	return compared[len(compared)-suffixLen(compared, isNameByte):]
}

func (w *walker) scalar(v *jsontree.Value, name string, s slot) {
	content := v.Text()
	var spans []span
	s.secretsIn(content, func(start, end int) {
		spans = append(spans, span{start, end, NamedValue, name, content[start:end]})
	})
	if name == "appid" && len(find(name+"="+content)) > 0 { // OpenWeather's key; elsewhere that name is public
		spans = append(spans, span{0, len(content), NamedValue, name, content})
	}
	w.text(v, content, spans)

	inner := strings.TrimLeft(content, "= \t\r\n")
	if w.embedded == maxEmbedded || !strings.HasPrefix(inner, "{") && !strings.HasPrefix(inner, "[") || strings.HasPrefix(inner, "{{") {
		return
	}
	if tree, err := jsontree.Parse([]byte(inner)); err == nil {
		outer := w.holder
		w.holder, w.embedded = cmp.Or(outer, v), w.embedded+1
		w.value(tree, "", noSlot)
		w.holder, w.embedded = outer, w.embedded-1
	}
}

// text reports the secrets in a key or a string, with those already found in it.
func (w *walker) text(at *jsontree.Value, content string, found []span) {
	if len(content) > 12 { // nothing shorter holds both a keyword and a secret
		found = append(found, find(content)...)
	}
	for _, s := range merge(found) {
		w.report(at, s)
	}
}

func (w *walker) report(at *jsontree.Value, s span) {
	at = cmp.Or(w.holder, at)
	var pointer, inNode jsontext.Pointer
	for i, step := range w.path {
		step = clip(step)
		if i >= w.nodeDepth {
			inNode = inNode.AppendToken(step)
		}
		pointer = pointer.AppendToken(step)
	}
	// A place that stays the same when nodes are reordered or the file is packed.
	place := strings.Join([]string{w.nodeID, w.nodeName, string(inNode), clip(s.slot)}, "\x00")
	w.add(Match{Rule: s.rule, Slot: clip(s.slot), Node: w.nodeName, Line: at.Line(), Pointer: string(pointer)}, s.value, place)
	if len(w.holders) < len(w.matches) {
		w.holders = append(w.holders, at)
	}
}

// clip keeps a long name from being copied into every match below it.
func clip(name string) string {
	if len(name) <= 200 {
		return name
	}
	return "…"
}
