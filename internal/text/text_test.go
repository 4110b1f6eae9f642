package text

import "testing"

func TestDecode(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":    "é\n",
		"CRLF":     "é\r\n",
		"BOM":      "\ufeffé\n",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n",
	} {
		if got := string(Decode([]byte(saved))); got != "é\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPrintable(t *testing.T) {
	got := Printable("中文\x1b[2J\n\u202e\u009b\xff")
	if want := `中文\x1b[2J\n\u202e\u009b` + "\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
