package filetype

import (
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for _, c := range []struct {
		name, head string
		want       Class
	}{
		{"runs.csv", "a,b\n", Data},
		{"codes.csv", "MZ,Mozambique\n", Data},
		{"method.md", "# Method\n\n    #!/bin/sh\n", Data},
		{"workflow.json", "\xff\xfe{\x00}\x00", Data},
		{"empty.txt", "", Data},
		{"manifest.json.sig", "-----BEGIN SSH SIGNATURE-----", Data},
		{"reply.xml", "<order/>", Data},
		{"plot.PNG", "\x89PNG\r\n\x1a\n", Data},
		{"__MACOSX/._method.md", "\x00\x05\x16\x07", Data},
		{".DS_Store", "\x00\x00\x00\x01Bud1", Data},
		{".DS_Store", "\x7fELF", Program},
		{"._notes", "echo", Unknown},
		{"notes.txt", "MZ\x90\x00", Program},
		{"a.json", "\xcf\xfa\xed\xfe", Program},
		{"a.json", "\x00asm\x01", Program},
		{"a.json", "\xca\xfe\xba\xbe", Program},
		{"Open me.lnk", "", Program},
		{"notes.txt", "#!/bin/sh", Script},
		{"notes.txt", "\xef\xbb\xbf#!/bin/sh", Script},
		{"method.md.BAT. ", "echo", Script},
		{"plot.svg", "<svg/>", Script},
		{"reply.xml", `<html xmlns="http://www.w3.org/1999/xhtml">`, Script},
		{"rows.csv", "PK\x03\x04", Archive},
		{"rows.csv", "\x1f\x8b\x08", Archive},
		{"rows.csv", strings.Repeat("\x00", 257) + "ustar\x0000", Archive},
		{"rows.csv", "a\x00\x01", Unknown},
		{"plot.png", "<script>", Unknown},
		{"Makefile", "all:", Unknown},
		{".env", "A=1", Unknown},
		{"data.json", "SQLite format 3\x00", Unknown},
	} {
		if got := Of(c.name, []byte(c.head)); got.Class != c.want || (got.What == "") != (c.want == Data) {
			t.Errorf("%q beginning %q: got %+v, want class %d", c.name, c.head, got, c.want)
		}
	}
}
