package serve

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"evidence/internal/atomicfile"
	"evidence/internal/hint"
	"evidence/internal/runner/plan"
)

// copySuffix ends the name of a copy. It tells a person, and the next
// [Session.writeCopy], that this is not the published workflow.
const copySuffix = " (for evidence fixtures)"

// writeCopy replaces no file but an earlier copy.
func (s *Session) writeCopy(path string) error {
	earlier, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !bytes.Contains(earlier, []byte(copySuffix+`"`)):
		return hint.With(fmt.Errorf("%s exists, and is no earlier copy", path), "name another file with -o")
	}

	w := s.Copy.Workflow.Clone()
	w.JSON.Set("name", cmp.Or(w.Name(), "Workflow")+copySuffix)
	w.JSON.Delete("id") // or importing it could replace the original
	if s.isReaddressed() {
		address := func(call plan.Call) string { return s.observations[s.owner(call)].URL(call.URL) }
		if err := plan.Readdress(w, address); err != nil {
			return err
		}
	}
	return atomicfile.WriteBytes(path, w.Marshal())
}
