package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/simdist/simdist/tdml"
)

const (
	format = 1
	// maxFileSize is some forty million learned numbers.
	maxFileSize = 1 << 30
	// byteOrderMark is what some editors put at the start of a file.
	byteOrderMark = "\ufeff"
)

// document is format 1. It must never change: a reader refuses a field that it
// does not know, since ignoring one could change the distances unnoticed.
type document struct {
	Format      int         `json:"format"`
	Metric      string      `json:"metric"`
	Parameters  Parameters  `json:"parameters"`
	Preparation Preparation `json:"preparation,omitzero"`
	Spectrum    *spectrum   `json:"spectrum,omitzero"`
	Projection  *projection `json:"projection,omitzero"`
}

// spectrum and projection convert to and from package tdml's types, so that a
// change in those fails to compile here instead of changing the file.
type spectrum struct {
	Shape    []int     `json:"shape"`
	Channels int       `json:"channels"`
	Weights  []float64 `json:"weights"`
	J0       float64   `json:"j0"`
}

type projection struct {
	Shape    []int       `json:"shape"`
	Channels int         `json:"channels"`
	Basis    [][]float64 `json:"basis"`
}

var errTooLarge = fmt.Errorf("the model is larger than the limit of %d MiB", maxFileSize>>20)

// Write writes a complete model as JSON, with its defaults spelled out. It
// writes nothing that [Read] would refuse.
func (m Model) Write(w io.Writer) error {
	if err := m.complete(); err != nil {
		return err
	}
	text, err := json.MarshalIndent(document{
		format, m.Metric, m.WithDefaults().Parameters, m.Preparation, (*spectrum)(m.Spectrum), (*projection)(m.Projection),
	}, "", "\t")
	if err != nil {
		return fmt.Errorf("invalid model: %w", explain(err))
	}
	if len(text) >= maxFileSize {
		return fmt.Errorf("%w: learn it from smaller items", errTooLarge)
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

// Read reads what [Model.Write] wrote, and fills in the defaults. It refuses a
// later format, a file that is cut short or exceeds 1 GiB, and a model that is
// invalid or incomplete.
func Read(r io.Reader) (Model, error) {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = buffered.Discard(len(start))
	}
	// At first only the number counts, since a later format may have changed
	// all the rest.
	var head struct {
		Format json.RawMessage `json:"format"`
	}
	var text bytes.Buffer
	decoder := json.NewDecoder(io.TeeReader(io.LimitReader(buffered, maxFileSize+1), &text))
	err := decoder.Decode(&head)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Model{}, fmt.Errorf("not a model: the JSON is broken on line %d: %w", lineOf(text.Bytes(), int(syntax.Offset)-1), err)
	}
	if text.Len() > maxFileSize {
		return Model{}, errTooLarge
	}
	if _, notObject := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !notObject {
		return Model{}, explain(err)
	}
	if err := checkFormat(head.Format); err != nil {
		return Model{}, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Model{}, errors.New("something follows the model: a file holds only one")
	}
	m, err := decode(text.Bytes())
	if err != nil {
		return Model{}, fmt.Errorf("invalid model: %w", err)
	}
	return m.WithDefaults(), nil
}

func checkFormat(value json.RawMessage) error {
	if value == nil {
		return errors.New(`not a model: it is JSON, but has no "format"`)
	}
	var number float64
	switch err := json.Unmarshal(value, &number); {
	case err == nil && number == format:
		return nil
	case err == nil && number > format:
		return fmt.Errorf("the model has format %.20s, and this version of simdist reads format %d: use a newer one", value, format)
	}
	return fmt.Errorf("not a model: its format is %.20q, where the number %d is expected", value, format)
}

func decode(text []byte) (Model, error) {
	var d document
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return Model{}, explain(err)
	}
	// In a list encoding/json would read null as 0. No name in a model has
	// these letters.
	if at := bytes.Index(text, []byte("null")); at >= 0 {
		return Model{}, fmt.Errorf("line %d has null in place of a value", lineOf(text, at))
	}
	m := Model{d.Metric, d.Parameters, d.Preparation, (*tdml.Spectrum)(d.Spectrum), (*tdml.Projection)(d.Projection)}
	return m, cmp.Or(m.complete(), checkRepeats(text))
}

// checkRepeats refuses a field that is given twice, where encoding/json would
// keep the last. No two strings in a valid model are alike.
func checkRepeats(text []byte) error {
	seen, at, quoted := map[string]bool{}, 0, false
	for piece := range bytes.SplitSeq(text, []byte(`"`)) {
		if quoted {
			name := strings.ToLower(string(piece))
			if seen[name] {
				return fmt.Errorf("line %d gives %.20q a second time: keep one", lineOf(text, at), name)
			}
			seen[name] = true
		}
		at, quoted = at+len(piece)+1, !quoted
	}
	return nil
}

func lineOf(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// explain puts an error of encoding/json in the file's terms.
func explain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s must be %s, not this %.40s", wrong.Field, jsonTypes[wrong.Type.Kind()], wrong.Value)
	}
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("not a model: the file is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the model is cut short: copy or learn it again")
	}
	if text, ok := strings.CutPrefix(err.Error(), "json: "); ok {
		return errors.New(text)
	}
	return err
}

var jsonTypes = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a finite number",
	reflect.String: "a string", reflect.Slice: "a list", reflect.Struct: "an object",
}
