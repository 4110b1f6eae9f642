// Package hint attaches advice to an error: the error says what went wrong,
// the hint what to do about it.
package hint

import "errors"

type hinted struct {
	error
	advice string
}

func (h hinted) Unwrap() error { return h.error }
func (h hinted) Hint() string  { return h.advice }

// With returns err with advice attached, or nil if err is nil.
func With(err error, advice string) error {
	if err == nil {
		return nil
	}
	return hinted{err, advice}
}

// Of returns the advice of the first error in err's tree that has a Hint
// method, or "".
func Of(err error) string {
	var h interface{ Hint() string }
	if errors.As(err, &h) {
		return h.Hint()
	}
	return ""
}
