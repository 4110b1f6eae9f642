package bundle

import (
	"bytes"
	"testing"
)

func TestBadNamesFailReadingAndWriting(t *testing.T) {
	for name, want := range map[string]string{
		"runs.csv":            "occurs twice",
		"./runs.csv":          "occurs twice",
		"me\u0301thode.md":    "occurs twice",
		"RUNS.csv":            "only in case",
		"MÉTHODE.md":          "only in case",
		"manıfest.json":       "only in case",
		"Runs.csv/x":          "both a file and a folder",
		"../x":                "leads out",
		`a\..\..\x`:           "leads out",
		"__MACOSX/../../x":    "leads out",
		"/etc/x":              "absolute",
		`\\server\share\x`:    "absolute",
		`C:\x`:                "drive",
		"c:x":                 "drive",
		"":                    "empty part",
		"a//x":                "empty part",
		"a/./x":               "empty part",
		"nul":                 "device",
		"a/CON .txt":          "device",
		"com1.csv":            "device",
		"LPT²":                "device",
		"x\x00.txt":           "control",
		"x\n.txt":             "control",
		"x\u202etxt.bat":      "disguise",
		"\xff.txt":            "not UTF-8",
		"runs.csv:stream":     "Windows forbids",
		"runs.csv.":           "Windows drops",
		"folder /runs.csv":    "Windows drops",
		"a:b:Zone.Identifier": "drive",
	} {
		t.Run(name, func(t *testing.T) {
			wantFailure(t, readZip(with(t, named(name, "x"))), want)

			var out bytes.Buffer
			if err := Write(&out, append(sampleFiles(), Bytes(name, nil))); err == nil || out.Len() > 0 {
				t.Errorf("wrote %d bytes, with error %v", out.Len(), err)
			}
		})
	}
}

func TestUnsafeFolders(t *testing.T) {
	wantFailure(t, readZip(zipOf(t, under("../")...)), "leads out")
	wantFailure(t, readZip(zipOf(t, under("/")...)), "absolute")
	wantFailure(t, readZip(with(t, named("../x/", ""))), "leads out")
	wantFailure(t, readZip(with(t, named("runs.csv/", ""))), "both a file and a folder")
}

func TestNamesThatOnlyLookBad(t *testing.T) {
	for _, name := range []string{"console.csv", "com10", "company.json", "a..b", ".hidden", "sub/runs.csv", "a b.md"} {
		if b := New(append(sampleFiles(), Bytes(name, nil))...); len(b.Problems) > 0 {
			t.Errorf("%s: %v", name, b.Problems)
		}
	}
}
