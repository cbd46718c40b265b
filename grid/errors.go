package grid

import (
	"errors"
	"fmt"
)

// The kinds of bad data that a caller may want to tell apart, with [errors.Is].
var (
	// ErrShape marks items whose axes or channels do not fit each other or
	// the metric.
	ErrShape = errors.New("unlike shapes")
	// ErrMissing marks a NaN or an infinity where none is allowed.
	ErrMissing = errors.New("missing value")
	// ErrFullScale marks pictures whose white has different values, such as one
	// of 8 bits beside one of 16.
	ErrFullScale = errors.New("unlike full scales")
)

// An ItemError says which item a call refused.
type ItemError struct {
	// Arg counts the call's arguments that hold items, from 0: in
	// Distance(a, b) it is 0 for a and 1 for b.
	Arg int
	// Index is the item's place in that argument, or -1 where the argument is
	// a single item.
	Index int
	Err   error
}

// Error returns the place and the cause.
func (e *ItemError) Error() string {
	switch {
	case e.Index < 0 && e.Arg == 0:
		return fmt.Sprintf("first item: %v", e.Err)
	case e.Index < 0:
		return fmt.Sprintf("second item: %v", e.Err)
	case e.Arg == 0:
		return fmt.Sprintf("item %d: %v", e.Index, e.Err)
	}
	return fmt.Sprintf("item %d of the second set: %v", e.Index, e.Err)
}

// Unwrap returns the cause.
func (e *ItemError) Unwrap() error { return e.Err }
