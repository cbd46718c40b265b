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
	"slices"
	"strings"

	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/tdml"
)

const (
	// latestFormat is the last that this version reads.
	latestFormat = 2
	// maxFileSize is some forty million learned numbers.
	maxFileSize = 1 << 30
	// byteOrderMark is what some editors put at the start of a file.
	byteOrderMark = "\ufeff"
)

// document is the file. A reader refuses a field that it does not know, since
// ignoring one could change the distances unnoticed; so a new field needs a new
// format.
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

// format returns the first format that can hold m, and what needs it.
func (m Model) format() (number int, needer string) {
	number, needer = max(catalog.Lookup(m.Metric).Format, 1), m.Metric
	for _, row := range m.Parameters.chosen() {
		if row.Format > number {
			number, needer = row.Format, row.Name
		}
	}
	return number, needer
}

// Write writes a complete model as JSON, with its defaults spelled out, in the
// first format that can hold it. It writes nothing that [Read] would refuse. A
// projection is written column by column, so a large one needs no more memory.
func (m Model) Write(w io.Writer) error {
	if err := m.complete(); err != nil {
		return err
	}
	m = m.WithDefaults()
	d := document{Metric: m.Metric, Parameters: m.Parameters, Preparation: m.Preparation, Spectrum: (*spectrum)(m.Spectrum)}
	d.Format, _ = m.format()
	var columns [][]float64
	if p := m.Projection; p != nil {
		d.Projection, columns = &projection{p.Shape, p.Channels, [][]float64{}}, p.Basis
	}
	head, err := json.MarshalIndent(d, "", "\t")
	if err != nil {
		return fmt.Errorf("invalid model: %w", explain(err))
	}
	// A model that may be too large is first written to nowhere, to find out.
	const longestLine = len("\t\t\t\t-0.0000012345678901234567,\n")
	size := int64(len(head))
	for _, column := range columns {
		size += int64(len(column)+2) * int64(longestLine)
	}
	if size >= maxFileSize {
		if err := encode(new(sizeCheck), head, columns); err != nil {
			return err
		}
	}
	return encode(w, head, columns)
}

// encode writes a document. If there are columns, it ends with an empty basis,
// and they go into that.
func encode(w io.Writer, head []byte, columns [][]float64) error {
	const end = "]\n\t}\n}"
	out := bufio.NewWriter(w) // which keeps the first error
	if columns == nil {
		_, _ = fmt.Fprintf(out, "%s\n", head)
		return out.Flush()
	}
	_, _ = out.Write(head[:len(head)-len(end)])
	separator := ""
	for _, column := range columns {
		text, err := json.MarshalIndent(column, "\t\t\t", "\t")
		if err == nil {
			_, err = fmt.Fprintf(out, "%s\n\t\t\t%s", separator, text)
		}
		if err != nil {
			return err
		}
		separator = ","
	}
	_, _ = out.WriteString("\n\t\t" + end + "\n")
	return out.Flush()
}

// A sizeCheck counts the bytes that it is given, and fails at the limit.
type sizeCheck int64

func (n *sizeCheck) Write(p []byte) (int, error) {
	if *n += sizeCheck(len(p)); *n > maxFileSize {
		return 0, fmt.Errorf("%w: learn it from smaller items", errTooLarge)
	}
	return len(p), nil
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
	case err == nil && number >= 1 && number <= latestFormat:
		return nil
	case err == nil && number > latestFormat:
		return fmt.Errorf("the model has format %.20s, and this version of simdist reads up to format %d: use a newer one", value, latestFormat)
	}
	return fmt.Errorf("not a model: its format is %.20q, where a number from 1 to %d is expected", value, latestFormat)
}

func decode(text []byte) (Model, error) {
	var d document
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return Model{}, explain(err)
	}
	decoder = json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // there is no need to parse them again
	if _, err := checkValue(decoder); err != nil {
		return Model{}, fmt.Errorf("line %d %w", lineOf(text, int(decoder.InputOffset())), err)
	}
	m := Model{d.Metric, d.Parameters, d.Preparation, (*tdml.Spectrum)(d.Spectrum), (*tdml.Projection)(d.Projection)}
	if number, needer := m.format(); number > d.Format {
		return Model{}, fmt.Errorf("%s needs format %d, and the file has format %d", needer, number, d.Format)
	}
	return m, m.complete()
}

// checkValue reads one value, and refuses what encoding/json would let pass: a
// null, which it reads as 0 in a list, and a repeated field, of which it keeps
// the last. It returns the value's first token.
func checkValue(decoder *json.Decoder) (json.Token, error) {
	first, err := decoder.Token()
	if first == nil {
		return nil, cmp.Or(err, errors.New("has null in place of a value"))
	}
	if _, opens := first.(json.Delim); !opens {
		return first, nil
	}
	var fields []string
	for i := 0; decoder.More(); i++ {
		token, err := checkValue(decoder)
		if err != nil {
			return nil, err
		}
		if name, _ := token.(string); first == json.Delim('{') && i%2 == 0 {
			if slices.ContainsFunc(fields, func(field string) bool { return strings.EqualFold(field, name) }) {
				return nil, fmt.Errorf("gives %q a second time: keep one", strings.ToLower(name))
			}
			fields = append(fields, name)
		}
	}
	_, err = decoder.Token()
	return first, err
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
