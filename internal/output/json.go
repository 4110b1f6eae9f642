package output

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strings"
	"unicode"

	"evidence/verify"
)

type jsonWriter struct{ w io.Writer }

func (j jsonWriter) Add(r *verify.Report) error { return JSON(j.w, r) }
func (j jsonWriter) Close() error               { return nil }

// JSON prints value and a line break. It uses JSON's own escapes for whatever
// could steer a terminal or a CI runner, so the value reads back unchanged.
func JSON(w io.Writer, value any, options ...json.Options) error {
	encoded, err := json.Marshal(value, json.JoinOptions(options...),
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true))
	if err != nil {
		return err
	}
	// These characters can occur only inside strings.
	var b strings.Builder
	for _, r := range splitHashes(string(encoded), `\u0023`) {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(w, b.String())
	return err
}
