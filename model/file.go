package model

import (
	"bytes"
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

// Write writes a complete model as JSON, with its defaults spelled out.
func (m Model) Write(w io.Writer) error {
	if err := m.complete(); err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "\t")
	return encoder.Encode(document{
		format, m.Metric, m.WithDefaults().Parameters, m.Preparation, (*spectrum)(m.Spectrum), (*projection)(m.Projection),
	})
}

// Read reads what [Model.Write] wrote. It refuses a later format, a file that
// is cut short, and a model that is invalid or incomplete.
func Read(r io.Reader) (Model, error) {
	var raw json.RawMessage
	limited := &io.LimitedReader{R: r, N: maxFileSize}
	decoder := json.NewDecoder(limited)
	if err := decoder.Decode(&raw); err != nil {
		if limited.N == 0 {
			return Model{}, fmt.Errorf("the model is larger than the limit of %d MB", maxFileSize>>20)
		}
		return Model{}, explain(err)
	}
	if err := checkFormat(raw); err != nil {
		return Model{}, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Model{}, errors.New("something follows the model: a file holds only one")
	}
	m, err := decode(raw)
	if err != nil {
		return Model{}, fmt.Errorf("invalid model: %w", err)
	}
	return m.WithDefaults(), nil
}

// checkFormat looks at nothing but the number, since a later format may have
// changed all the rest.
func checkFormat(raw []byte) error {
	var head struct {
		Format json.RawMessage `json:"format"`
	}
	if json.Unmarshal(raw, &head) != nil || head.Format == nil {
		return errors.New(`not a model: it is JSON, but has no "format"`)
	}
	var number float64
	switch err := json.Unmarshal(head.Format, &number); {
	case err == nil && number == format:
		return nil
	case err == nil && number > format:
		return fmt.Errorf("the model has format %.20s, and this version of simdist reads format %d: use a newer one",
			head.Format, format)
	}
	return fmt.Errorf("not a model: its format is %.20q, where the number %d is expected", head.Format, format)
}

func decode(raw []byte) (Model, error) {
	var d document
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return Model{}, explain(err)
	}
	// In a list encoding/json would read null as 0. No name in a model has
	// these letters.
	if at := bytes.Index(raw, []byte("null")); at >= 0 {
		return Model{}, fmt.Errorf("line %d has null in place of a value", 1+bytes.Count(raw[:at], []byte("\n")))
	}
	m := Model{d.Metric, d.Parameters, d.Preparation, (*tdml.Spectrum)(d.Spectrum), (*tdml.Projection)(d.Projection)}
	return m, m.complete()
}

// explain puts an error of encoding/json in the file's terms.
func explain(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not a model: the JSON is broken at byte %d: %w", syntax.Offset, err)
	}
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
