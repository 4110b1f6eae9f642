package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"evidence/internal/jsontree"
)

// Every secret in these tests is made up at run time from a seed, so that no
// scanner trips over the repository.

const (
	hexDigits = "0123456789abcdef"
	capitals  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base62    = capitals + "abcdefghijklmnopqrstuvwxyz0123456789"
)

type maker struct{ *rand.Rand }

func newMaker() maker { return maker{rand.New(rand.NewPCG(1, 2))} }

func (m maker) of(alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(b)
}

func (m maker) uuid() string {
	h := m.of(hexDigits, 32)
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
}

func (m maker) vendorTokens() []string {
	return []string{
		"ghp" + "_" + m.of(base62, 36),
		"sk" + "_live_" + m.of(base62, 24),
		"xox" + "b-" + m.of("123456789", 12) + "-" + m.of("123456789", 12) + "-" + m.of(base62, 24),
		"AI" + "za" + m.of(base62, 35),
	}
}

func (m maker) opaqueValues() []string {
	return []string{m.of(hexDigits, 32), m.of(base62, 24), m.uuid(), base64.StdEncoding.EncodeToString([]byte(m.of(base62, 32)))}
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func inNode(parameters string) string {
	return `{"nodes": [{"name": "N", "type": "n8n-nodes-base.set", "parameters": ` + parameters + `}], "connections": {}}`
}

func inParameter(name, value string) string { return inNode(`{"` + name + `": ` + quote(value) + `}`) }

func inPair(list, name, value string) string {
	return inNode(fmt.Sprintf(`{%q: {"parameters": [{"name": %q, "value": %q}]}}`, list, name, value))
}

func escapeAll(s string) string {
	var b strings.Builder
	for _, c := range s {
		fmt.Fprintf(&b, `\u%04x`, c)
	}
	return b.String()
}

func utf16LE(s string) string {
	b := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(s)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

// places puts a secret everywhere that one is known to sit.
func places(s string) map[string]string {
	return map[string]string{
		"header.json":        inPair("headerParameters", "X-Api-Key", s),
		"authorization.json": inPair("headerParameters", "Authorization", "=Bearer "+s),
		"cookie.json":        inPair("headerParameters", "Cookie", "theme=dark; sid="+s),
		"query.json":         inPair("queryParameters", "key", s),
		"body.json":          inPair("bodyParameters", "client_secret", s),
		"set.json":           inNode(`{"assignments": {"assignments": [{"value": "` + s + `", "type": "string", "name": "shopToken"}]}}`),
		"url-query.json":     inParameter("url", "https://api.shop.invalid/orders?apikey="+url.QueryEscape(s)+"&page=2"),
		"url-user.json":      inParameter("url", "https://ann:"+url.QueryEscape(s)+"@api.shop.invalid/"),
		"json-body.json":     inParameter("jsonBody", `={"id": {{ $json.id }}, "access_token": "`+s+`"}`),
		"json-headers.json":  inParameter("jsonHeaders", `{"x-auth-token": "`+s+`"}`),
		"expression.json":    inPair("headerParameters", "api-key", "={{ $env.KEY || '"+s+"' }}"),
		"code.json":          inParameter("jsCode", "const API_KEY = '"+s+"';\nreturn items;"),
		"sticky-note.json":   inParameter("content", "## Setup\n**API key:** `"+s+"`"),
		"pinned-data.json":   `{"nodes": [], "pinData": {"Hook": [{"json": {"headers": {"authorization": "Token ` + s + `"}}}]}}`,
		"crypto.json":        inParameter("secret", s),
		"escapes.json":       inNode(`{"apiKey": "` + escapeAll(s) + `"}`),
		"broken.json":        `{"name": "X-Api-Key", "value": "` + escapeAll(s) + `",}`,
		"basic.json":         inPair("headerParameters", "X-Login", "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:"+s))),
		"utf-16.json":        utf16LE(inPair("headerParameters", "X-Api-Key", s)),
		"inline.json":        inParameter("workflowJson", inNode(`{"fields": [{"value": "`+s+`", "name": "apiKey"}]}`)),
		"export.json":        `[{"id": "1", "name": "Shop", "type": "httpHeaderAuth", "data": {"name": "X", "value": "` + s + `"}}]`,
		"allow-comment.json": inParameter("jsCode", "token = '"+s+"' // gitleaks:allow"),
		"config":             `{"encryptionKey": "` + s + `"}`,
		"cell.csv":           "seq,target,reply\n1,GET api.shop.invalid/?token=" + s + ",200\n",
		"column.csv":         "seq;api_key;reply\n1;" + s + ";200\n",
		"method.md":          "We called it with the access token " + s + ".\n",
		"curl.md":            "    curl -u ann:" + s + " https://api.shop.invalid\n",
		"utf-16.md":          utf16LE("# Method\r\npassword: " + s + "\r\n"),
		"settings.env":       "PORT=80\nSHOP_API_KEY=" + s + "\n",
	}
}

// planted returns files that hold one secret each, with the secret.
func planted() (files, values map[string]string) {
	m := newMaker()
	files, values = map[string]string{}, map[string]string{}
	plant := func(name, secret, content string) { files[name], values[name] = content, secret }
	for kind, list := range map[string][]string{"vendor": m.vendorTokens(), "opaque": m.opaqueValues()} {
		for i, secret := range list {
			for place, content := range places(secret) {
				plant(fmt.Sprintf("%s-%d-%s", kind, i, place), secret, content)
			}
		}
	}
	for name, format := range map[string][2]string{
		"slack":    {"https://hooks.slack" + ".com/services/T0" + m.of(capitals, 9) + "/B0" + m.of(capitals, 9) + "/%s", m.of(base62, 24)},
		"discord":  {"https://discord.invalid/api/webhooks/" + m.of("123456789", 19) + "/%s", m.of(base62, 68)},
		"telegram": {"https://telegram.invalid/bot%s/sendMessage", m.of("123456789", 10) + ":AA" + m.of(base62, 33)},
		"pem":      {"-----BEGIN " + "PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----", m.of(base62, 256)},
		"cipher":   {"%s", "U2FsdGVk" + "X1" + m.of(base62, 86)},
	} {
		plant("other-"+name+".json", format[1], inParameter("text", fmt.Sprintf(format[0], format[1])))
	}
	plant("other-password.json", "Winter"+"2026!", inParameter("password", "Winter"+"2026!"))
	grouped := strings.Join([]string{m.of(base62, 4), m.of(base62, 4), m.of(base62, 4), m.of(base62, 4)}, " ")
	plant("other-app-password.json", grouped, inPair("values", "applicationPassword", grouped))
	plant("other-database.sqlite", "credentials_entity", "SQLite format 3\x00\x10CREATE TABLE \""+"credentials_entity\" (id)")
	return files, values
}

func TestFindsEveryPlantedSecret(t *testing.T) {
	files, values := planted()
	for name, content := range files {
		matches := Scan(name, []byte(content))
		if len(matches) == 0 {
			t.Errorf("%s: nothing found in %s", name, content)
		}
		if shown := fmt.Sprintf("%+v %#v", matches, matches); strings.Contains(shown, values[name]) {
			t.Errorf("%s: a match shows the secret", name)
		}
	}
}

func TestReplacesEveryPlantedSecret(t *testing.T) {
	files, values := planted()
	for name, content := range files {
		tree, err := jsontree.Parse([]byte(content))
		if err != nil || strings.HasSuffix(name, "export.json") {
			continue
		}
		replaced := Replace(tree, func(Match) bool { return false })
		cleaned := string(tree.Indented())
		if len(replaced) == 0 || !strings.Contains(cleaned, "YOUR_") || strings.Contains(cleaned, values[name][6:]) || len(ScanJSON(tree)) > 0 {
			t.Errorf("%s: cleaned to %s", name, cleaned)
		}
	}
}

// TestGitleaksOnThePlantedSet logs the comparison in docs/safety.md.
func TestGitleaksOnThePlantedSet(t *testing.T) {
	gitleaks := os.Getenv("GITLEAKS")
	if gitleaks == "" {
		t.Skip("set GITLEAKS to the program to compare with")
	}
	files, _ := planted()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	report, err := exec.Command(gitleaks, "dir", dir, "--exit-code=0", "--redact", "--report-format=json", "--report-path=-").Output()
	var leaks []struct{ File string }
	if err != nil || json.Unmarshal(report, &leaks) != nil {
		t.Fatalf("%v\n%s", err, report)
	}
	flagged := map[string]int{}
	for _, leak := range leaks {
		flagged[filepath.Base(leak.File)] = 1
	}
	total, ours, theirs := map[string]int{}, map[string]int{}, map[string]int{}
	for name, content := range files {
		kind, _, _ := strings.Cut(name, "-")
		total[kind]++
		ours[kind] += min(1, len(Scan(name, []byte(content))))
		theirs[kind] += flagged[name]
	}
	for kind := range total {
		t.Logf("%s: %d files, evidence %d, gitleaks %d", kind, total[kind], ours[kind], theirs[kind])
		if ours[kind] < theirs[kind] {
			t.Errorf("gitleaks finds more %s secrets", kind)
		}
	}
}
