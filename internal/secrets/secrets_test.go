package secrets

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"evidence/internal/jsontree"
)

func TestStandInsAreNotSecrets(t *testing.T) {
	for _, value := range []string{
		"={{ $env.SHOP_TOKEN }}", "={{ $('Get token 2').item.json.access_token }}", "YOUR_API_KEY", "YOUR_OPENAI_API_KEY_HERE",
		"<token>", "[key]", "${TOKEN}", "$TOKEN", "xxx", "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "sk_" + "test_xxxxxxxxxxxxxxxxxxxxxxxx",
		"Bearer", "**hidden**", "__n8n_BLANK_VALUE_" + newMaker().uuid(), "", Redacted, "your-token-here", "changeme",
	} {
		for place, content := range places(value) {
			if matches := Scan(place, []byte(content)); len(matches) > 0 && place != "export.json" {
				t.Errorf("%q in %s: %s", value, place, matches[0].What())
			}
		}
	}
}

func TestIdentifiersAreNotSecrets(t *testing.T) {
	m := newMaker()
	for _, content := range []string{
		inPair("headerParameters", "Idempotency-Key", m.uuid()),
		inPair("headerParameters", "Postman-Token", m.uuid()),
		inPair("queryParameters", "appid", "wx"+m.of(hexDigits, 16)),
		inPair("queryParameters", "pageToken", m.of(base62, 40)),
		inPair("headerParameters", "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("username:password"))),
		inNode(`{"maxTokens": 4096, "sessionKey": "` + m.uuid() + `", "documentId": "` + m.of(base62, 44) + `"}`),
		inParameter("jsCode", "const password = user.password2;\nconst token = getToken(response.data);\nlet secret = null"),
		inParameter("content", "Password: ask your administrator. The API key is stored in credentials."),
		inParameter("data", base64.StdEncoding.EncodeToString([]byte(m.of(base62+"\x00\x10\xff\xfe", 1<<20)))),
		`{"key": "` + m.uuid() + `", "sha256": "` + m.of(hexDigits, 64) + `"}`,
		"scenario,strategy,target,key\nexpired_token,retry_with_key,POST shop.invalid/oauth/token," + m.uuid() + "\n",
		"The key " + m.uuid() + " was reused. token_address: " + m.of(base62, 40) + ", pwd = '/home/ann/project1'",
		"Idempotenz-Key: " + m.uuid() + "\nThe monkey: " + m.of(hexDigits, 40) + "\nToken: Zugriffsberechtigungsnachweis",
		`{"paymentKey": "` + m.uuid() + `", "s3Key": "uploads/` + m.uuid() + `.pdf"}`,
		`[{"password": "Contraseña"}, {"password": "请输入您的密码"}, {"password": "Пароль"}]`,
		`{"figures": {"wrong_password": 428.117, "no_secret": 51374.00}}`,
		"id,api_key\n" + m.uuid() + ",\n",
		"Send `Idempotency-Key: " + m.uuid() + "` to http://127.0.0.1:8787/orders, as postgres://user:password@db.invalid shows.",
	} {
		if matches := Scan("file", []byte(content)); len(matches) > 0 {
			t.Errorf("%.300s: %s", content, matches[0].What())
		}
	}
}

func TestWaysToWriteAnAssignment(t *testing.T) {
	m := newMaker()
	token, chosen := m.of(base62, 28), "Tr0ub"+"4dor&3x"
	for value, forms := range map[string][]string{
		token: {
			"Key: %s", "## API key\n\n%s", "API key:\n```\n%s\n```", "| token | %s |", "<apiKey>%s</apiKey>", "My API key for the shop: %s",
			"token (production): %s", "TOKEN_SLACK=%s", `headers["x-api-key"] = "%s"`, `h.set("X-Api-Key", "%s")`,
			"const apiKey: string = '%s'", "apiKey = process.env.KEY || '%s'", "'Bearer ' + '%s'", "Authorization: Zoho-oauthtoken %s",
			"Server=db;Password=%s;Port=1", "redis://:%s@db.invalid", "token：%s",
			"API key:\r\n```\r\n%s\r\n```", "api_key = “%s”", "token\u00a0: %s", "Passwort: %s",
			"api_key: >-\n  %s\n", "- name: N8N_ENCRYPTION_KEY\r\n  value: %s\r\n",
		},
		chosen:                       {"password: %s", `Password = "%s"`, "the password is %s", "DB_PASSWORD=%s"},
		token[:8] + "!#" + token[8:]: {"token = '%s'"},
	} {
		for _, form := range forms {
			if got, want := Redact(fmt.Sprintf(form, value)), fmt.Sprintf(form, Redacted); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAKeyCalledAppID(t *testing.T) {
	key := newMaker().of(hexDigits, 32)
	for _, content := range []string{
		inPair("queryParameters", "appid", key),
		inParameter("url", "https://weather.invalid/now?q=Oslo&appid="+key),
		inParameter("jsCode", "const qs = {q: 'Oslo', appid: '"+key+"'}"),
	} {
		if matches := Scan("file", []byte(content)); len(matches) != 1 || *matches[0].value != key {
			t.Errorf("%s: got %+v", content, matches)
		}
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	token := newMaker().of(base62, 28)
	for form, line := range map[string]int{
		"Accounts;;\r\n\r\nuser;api_key;note\r\nann;%s;\r\n": 4,
		"user|password\nann|%s\n":                            2,
		"Setting,Value\nregion,eu-west-1\napi_key,%s\n":      3,
	} {
		if matches := Scan("a.csv", fmt.Appendf(nil, form, token)); len(matches) != 1 || matches[0].Line != line {
			t.Errorf("%q: got %+v", form, matches)
		}
	}
	if matches := Scan("runs.csv", []byte("scenario,strategy\nwrong_password,retry\nrecover_429,retry\n")); len(matches) > 0 {
		t.Errorf("a row was taken for a header: %+v", matches)
	}
}

func TestRandomValuesAreOpaque(t *testing.T) {
	m := newMaker()
	for name, value := range map[string]func() string{
		"16 hexadecimal": func() string { return m.of(hexDigits, 16) },
		"32 hexadecimal": func() string { return m.of(hexDigits, 32) },
		"16 of base 62":  func() string { return m.of(base62, 16) },
		"32 of base 62":  func() string { return m.of(base62, 32) },
		"16 capitals":    func() string { return m.of(capitals+"0123456789", 16) },
		"32 letters":     func() string { return m.of(capitals, 32) },
		"UUID":           m.uuid,
	} {
		missed := 0
		for range 5000 {
			if !tokenSlot.holds(value()) {
				missed++
			}
		}
		t.Logf("%s: missed %d", name, missed)
		if allowed := map[bool]int{true: 100}[strings.HasPrefix(name, "16")]; missed > allowed {
			t.Errorf("%s: missed %d of 5000", name, missed)
		}
	}
}

func TestEveryRuleCompiles(t *testing.T) {
	if len(rules()) < 150 {
		t.Fatalf("only %d rules", len(rules()))
	}
	var assigned, ended int
	for _, r := range rules() {
		r.anchored()
		r.allowed()
		if len(r.shape()) == 0 || slices.ContainsFunc(r.Keywords, func(k string) bool { return len(k) < 2 || k != strings.ToLower(k) }) {
			t.Errorf("%s cannot be searched for", r.ID)
		}
		assigned += strings.Count(r.Regex, vendorOperator)
		ended += strings.Count(r.Regex, vendorEnd)
	}
	if assigned == 0 || ended == 0 {
		t.Error("gitleaks no longer writes its patterns with the idioms in rules.go")
	}
}

func TestVendorTokensNeedNoName(t *testing.T) {
	m := newMaker()
	for token, want := range map[string]string{
		"AK" + "IA" + m.of(capitals, 16):                                              "aws-access-token",
		"sk-" + m.of(base62, 20) + "T3Blb" + "kFJ" + m.of(base62, 20):                 "openai-api-key",
		"eyJ" + m.of(base62, 30) + ".eyJ" + m.of(base62, 60) + "." + m.of(base62, 43): "jwt",
		"SK" + m.of(hexDigits, 32):                                                    "twilio-api-key",
		"ATATT" + "3" + m.of(base62, 186):                                             "atlassian-api-token",
		"abc8Q" + "~" + m.of(base62, 34):                                              "azure-ad-client-secret",
		"datadog = " + m.of(hexDigits, 40):                                            "datadog-access-token",
	} {
		for _, around := range []string{"%s", "1,%s,2", "(%s)", "a\\n%s\\n", "?q=%s&r"} {
			matches := Scan("file", fmt.Appendf(nil, "\n"+around, token))
			if len(matches) != 1 || matches[0].Rule != want || matches[0].Line != 2 {
				t.Errorf("%s in %s: got %+v", want, around, matches)
			}
		}
	}
}

const row = "recover_429,retry,17,4711,2,2027-01-04T22:20:01.123Z,POST 127.0.0.1:8787/orders,429,order-17-abc,3f2a9c0d11e2b7aa,\n"

func TestStreamFindsSecretsAcrossWindows(t *testing.T) {
	token := newMaker().vendorTokens()[0]
	rows := strings.Repeat(row, 3*window/len(row))
	for _, edge := range []int{window, window + margin, 2 * window} {
		for at := edge - len(token) - 2; at < edge+3; at += 5 {
			s := NewScanner("requests.csv")
			content := rows[:at] + " " + token + " " + rows[at:]
			if _, err := io.CopyBuffer(s, struct{ io.Reader }{strings.NewReader(content)}, make([]byte, 30_011)); err != nil {
				t.Fatal(err)
			}
			if matches := s.Result().Matches; len(matches) != 1 || matches[0].Line != at/len(row)+1 {
				t.Fatalf("at %d: got %+v, want one on line %d", at, matches, at/len(row)+1)
			}
			if cap(s.buffer) > 2*window {
				t.Fatalf("the scanner holds %d bytes", cap(s.buffer))
			}
		}
	}
}

func TestJSONOfAnySizeIsRead(t *testing.T) {
	pair := `{"name": "X-Api-Key",` + "\n" + `"value": "` + newMaker().of(base62, 24) + `"}`
	for padding, pointer := range map[int]string{2 * window: "/1/value", MaxJSON: ""} {
		s := NewScanner("results.json")
		for part := range slices.Chunk([]byte(`["`+strings.Repeat(".", padding)+`",`+pair+"]"), 1<<16) {
			_, _ = s.Write(part)
		}
		if matches := s.Result().Matches; len(matches) != 1 || matches[0].Pointer != pointer || matches[0].Line != 2 {
			t.Errorf("after %d bytes: got %+v", padding, matches)
		}
	}
}

func TestAFloodCannotBeWaivedAway(t *testing.T) {
	m := newMaker()
	var flood []string
	for range MaxMatches + 50 {
		flood = append(flood, "token="+m.of(base62, 32))
	}
	matches := Scan("file", []byte(strings.Join(flood, "\n")))
	if last := matches[len(matches)-1]; len(matches) != MaxMatches+1 || last.Rule != TooMany || last.Fingerprint != "" {
		t.Errorf("got %d matches, the last %+v", len(matches), last)
	}
	tree := jsontree.Of(flood)
	if replaced := Replace(tree, func(Match) bool { return false }); len(replaced) != len(flood) || len(ScanJSON(tree)) > 0 {
		t.Errorf("replaced %d of %d", len(replaced), len(flood))
	}
}

func TestFingerprints(t *testing.T) {
	of := func(content string) string { return Scan("file", []byte(content))[0].Fingerprint }
	m := newMaker()
	a, b := m.of(base62, 32), m.of(base62, 32)
	if of("token="+a) != of(inParameter("apiKey", a)) || of("token="+a) == of("token="+b) {
		t.Error("a random value is not identified by itself alone")
	}
	weak := inParameter("password", "hunter"+"22")
	if of(weak) != of(inParameter("password", "letmein"+"1")) {
		t.Error("the fingerprint of a guessable password depends on the password")
	}
	login := func(pass string) string {
		return inPair("headers", "Authorization", base64.StdEncoding.EncodeToString([]byte("administrator:"+pass)))
	}
	if of(login("hunter"+"22")) != of(login("letmein"+"1")) {
		t.Error("the fingerprint of a password in base64 depends on the password")
	}
	if of(weak) != of("["+weak+"]") || of(weak) == of(strings.Replace(weak, `"N"`, `"M"`, 1)) {
		t.Error("a guessable password is not identified by its node and parameter")
	}
	if !regexp.MustCompile(`^[0-9a-f]{16}$`).MatchString(of(weak)) {
		t.Errorf("fingerprint %q", of(weak))
	}
}

func TestRedact(t *testing.T) {
	m := newMaker()
	key, weak := m.of(base62, 32), "hunter"+"22"
	var r Redactor
	r.Learn(Scan("file", []byte("token="+key+"\npassword="+weak))...)
	for text, want := range map[string]string{
		"node " + key + " failed":              "node [redacted] failed",
		"cut short: " + key[:14] + "…":         "cut short: [redacted]…",
		escapeAll(key) + " and " + weak:        "[redacted] and [redacted]",
		"notes-" + m.vendorTokens()[0] + ".md": "notes-[redacted].md",
		"/nodes/1/parameters/apiKey":           "/nodes/1/parameters/apiKey",
	} {
		if got := r.Redact(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReplaceChangesNothingElse(t *testing.T) {
	m := newMaker()
	a, b := m.of(base62, 32), m.of(base62, 32)
	document := func(first, second, weak string) *jsontree.Value {
		tree, _ := jsontree.Parse(fmt.Appendf(nil,
			`{"url":"https://a.invalid/?apiKey=%[1]s&n=1","about %[1]s":"was %[1]s","apiKey":"%[2]s","password":"%[3]s","fish":"swordfish"}`, first, second, weak))
		return tree
	}
	got, want := document(a, b, "swordfish"), document("YOUR_API_KEY", "YOUR_API_KEY_2", "YOUR_PASSWORD")
	Replace(got, func(Match) bool { return false })
	if !bytes.Equal(got.Indented(), want.Indented()) {
		t.Errorf("got %s", got.Indented())
	}
}

func FuzzScan(f *testing.F) {
	for _, content := range places(newMaker().vendorTokens()[0]) {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var r Redactor
		r.Learn(Scan("file", content)...)
		r.Redact(string(content))
		if tree, err := jsontree.Parse(content); err == nil {
			Replace(tree, func(Match) bool { return false })
			if _, err := jsontree.Parse(tree.Indented()); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkScanner(b *testing.B) {
	var words []string
	for _, list := range keywords().buckets[:] {
		for _, k := range list {
			words = append(words, k.text)
		}
	}
	slices.Sort(words)
	words = slices.Compact(words)
	for name, unit := range map[string]string{
		"rows":           row,
		"rows with key":  strings.Replace(row, "retry", "retry_with_key", 1),
		"keywords":       strings.Join(words, " "),
		"joined":         strings.Join(words, "-"),
		"assignments":    strings.Join(words, "="),
		"quoted":         strings.Join(words, `="`),
		"open quote":     `token='key key=`,
		"escapes":        `\\\\\\\"token\\\\\\\": %2525 `,
		"base64":         base64.StdEncoding.EncodeToString([]byte(newMaker().of(base62, 1<<18))),
		"key after key":  "-----BEGIN " + "PRIVATE KEY",
		"bearer of news": "bearer basic ://",
	} {
		content := []byte("a,b\n" + strings.Repeat(unit, 4<<20/len(unit)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				Scan("file", content)
			}
		})
	}
}
