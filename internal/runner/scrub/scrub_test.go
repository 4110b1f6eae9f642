package scrub

import (
	"strings"
	"testing"
)

const authoredID = "3f2b8c1e-0000-4000-8000-123456789abc"

func scrubber() *Scrubber {
	return New("http://127.0.0.1:8787/orders "+authoredID, Machine{
		Folders: []string{"/home/ada", "/tmp/", `C:\Users\Ada`, "/", ""},
		Names:   []string{"ada", "build-7.corp.invalid", ""},
	})
}

func TestText(t *testing.T) {
	token := "ghp_" + "Zq8Lm2Xv9Kp4" + "Tn7Rb1Yc6Wd3" + "Hs5Jf0Ga8Ue2"
	s := scrubber()
	for given, want := range map[string]string{
		"Error: no\n    at run (/opt/x/a.js:1:2)\n    at async Promise.all (index 0)\n    at /b.js:3:4": "Error: no",

		"open '/home/ada/.n8n/config' failed":          "open '[path]' failed",
		"in /tmp/evidence-123/db":                      "in [path]",
		`C:\Users\Ada\AppData\x.js`:                    "[path]",
		"from /opt/n8n/node_modules/axios/index.js":    "from [path]",
		"Ada on build-7.corp.invalid:5678":             "[name] on [name]",
		"connect ECONNREFUSED 127.0.0.1:41234":         "connect ECONNREFUSED [address]",
		"10.1.2.3, [::1]:80 and localhost:5678":        "[address], [address] and [address]",
		"<9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d@x.inv>": "<[id]@x.inv>",
		"token " + token:                               "token [redacted]",
	} {
		if got := s.Text(given); got != want {
			t.Errorf("Text(%q) = %q, want %q", given, got, want)
		}
	}
	for _, kept := range []string{
		"http://127.0.0.1:8787/orders", authoredID, "203.0.113.9", "version 1.2.3", "Canada/adapter",
		"https://shop.invalid/tmp/a", "meet\n  at noon", "items[0]", "[12:30]",
	} {
		if got := s.Text(kept); got != kept {
			t.Errorf("Text(%q) = %q, want it kept", kept, got)
		}
	}
}

func TestJSON(t *testing.T) {
	given := `{"z": 1.0, "error": {"stack": "E\n    at f (/a.js:1:1)", "url": "BASE/x"},` +
		`"list": [{"password": "` + "hunter" + `2-Xy9"}]}`
	want := `{"z":1.0,"error":{"stack":"E","url":"http://shop.invalid/x"},"list":[{"password":"[redacted]"}]}`
	if got := scrubber().JSON([]byte(given), strings.NewReplacer("BASE", "http://shop.invalid")); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestJSONThatCannotBeReadIsNotPassedOn(t *testing.T) {
	deep := strings.Repeat(`{"a":`, 5000) + `"/home/ada"` + strings.Repeat("}", 5000)
	if got := scrubber().JSON([]byte(deep), strings.NewReplacer()); !strings.Contains(string(got), "not kept") {
		t.Errorf("got %.80s", got)
	}
}
