package filetype

import (
	"path"
	"slices"
	"strings"
)

// ZoneSuffix ends the file in which WSL keeps Windows' mark of a download.
const ZoneSuffix = ":Zone.Identifier"

// IsClutter reports whether a slash-separated name is one that file managers
// leave behind. It says nothing of the content: [Of] does.
func IsClutter(name string) bool {
	base := strings.ToLower(path.Base(name))
	return isBinaryClutter(base) || isTextClutter(base) || strings.HasPrefix(base, "._") || strings.Contains("/"+name, "/__MACOSX/")
}

func isBinaryClutter(base string) bool {
	return slices.Contains([]string{".ds_store", "thumbs.db", "ehthumbs.db"}, base)
}

func isTextClutter(base string) bool {
	return base == "desktop.ini" || base == ".directory" || strings.HasSuffix(base, strings.ToLower(ZoneSuffix))
}
