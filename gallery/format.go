// The gallery file: a zip of JSON and NPY, which docs/gallery.md defines. Every
// later version must read what this one writes.

package gallery

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/npy"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/ridge"
)

const (
	format = 1
	// sumsVersion numbers the meaning of what the metrics save of an item. Raise it
	// when that changes: sums of another version are passed over, and computed anew.
	sumsVersion = 1

	manifestName = "gallery.json" // the first member, so that its name marks the file
	modelName    = "model.json"
)

// ErrPrecision says that a file holds float64 where float32 was asked for, or the
// reverse. Saving it again would otherwise round its items.
var ErrPrecision = errors.New("the gallery has another precision")

type manifest struct {
	Format     int            `json:"format"`
	Precision  string         `json:"precision"`
	Classifier string         `json:"classifier"`
	Neighbors  int            `json:"neighbors,omitzero"`
	Sums       int            `json:"sums,omitzero"`
	Ridge      *ridgeManifest `json:"ridge,omitzero"`
	Names      []string       `json:"names"`
	Labels     []string       `json:"labels"`
}

// A ridgeManifest is a ridge.Classifier but for its weights.
type ridgeManifest struct {
	Classes    []string  `json:"classes"`
	Gamma      float64   `json:"gamma"`
	Penalty    float64   `json:"penalty"`
	Scale      float64   `json:"scale"`
	Intercepts []float64 `json:"intercepts"`
}

// contents is all that a file holds.
type contents[T grid.Float] struct {
	model      model.Model
	classifier string
	neighbors  int
	entries    []Entry[T]
	sums       [][]float64 // for each entry, or nil
	ridge      *ridge.Classifier
}

func precision[T grid.Float]() string { return fmt.Sprint("float", 8*num.SizeOf[T]()) }

// A member is a file of the zip, and what writes it.
type member struct {
	name string
	fill func(io.Writer) error
}

func floatMember[T grid.Float](name string, shape []int, rows [][]T) member {
	return member{name + ".npy", func(w io.Writer) error {
		if _, err := limit.Count(name, limit.Unpacked, shape...); err != nil {
			return fmt.Errorf("%w: divide the items between galleries", err) // It could not be opened.
		}
		_, err := w.Write(npy.Header[T](shape))
		for i := 0; i < len(rows) && err == nil; i++ {
			err = npy.WriteValues(w, rows[i])
		}
		return err
	}}
}

func integerMember(name string, values []int64, shape ...int) member {
	return member{name + ".npy", func(w io.Writer) error { return npy.WriteIntegers(w, shape, values) }}
}

// write stores the members uncompressed and undated, so that equal contents give
// equal bytes.
func (c contents[T]) write(w io.Writer) error {
	n := len(c.entries)
	m := manifest{Format: format, Precision: precision[T](), Classifier: c.classifier, Neighbors: c.neighbors, Names: make([]string, n), Labels: make([]string, n)}
	var shapes []int64
	values, fullScales, total, alike := make([][]T, n), make([]float64, n), 0, n > 0
	for i, e := range c.entries {
		m.Names[i], m.Labels[i], values[i], fullScales[i] = e.Name, e.Label, e.Item.Data, e.Item.FullScale
		for _, length := range slices.Concat(e.Item.Shape, []int{e.Item.NumChannels()}) {
			shapes = append(shapes, int64(length))
		}
		total, alike = total+len(e.Item.Data), alike && e.Item.SameShape(c.entries[0].Item)
	}
	layout := []int{total}
	if alike {
		layout = slices.Concat([]int{n}, c.entries[0].Item.Shape, []int{c.entries[0].Item.NumChannels()})
	}
	members := []member{
		{manifestName, func(w io.Writer) error { return json.NewEncoder(w).Encode(&m) }},
		{modelName, c.model.Write},
		integerMember("shapes", shapes, n, len(shapes)/max(n, 1)),
		floatMember("values", layout, values),
		floatMember("full_scales", []int{n}, [][]float64{fullScales}),
	}
	if c.sums != nil {
		lengths, total := make([]int64, n), 0
		for i, sums := range c.sums {
			lengths[i], total = int64(len(sums)), total+len(sums)
		}
		if total <= limit.Unpacked {
			m.Sums = sumsVersion
			members = append(members, integerMember("sum_lengths", lengths, n), floatMember("sums", []int{total}, c.sums))
		}
	}
	if r := c.ridge; r != nil {
		m.Ridge = &ridgeManifest{r.Classes, r.Gamma, r.Penalty, r.Scale, r.Intercepts}
		members = append(members, floatMember("ridge_weights", []int{len(r.Classes), n}, r.Weights))
	}

	archive := zip.NewWriter(w)
	for _, member := range members {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: member.name, Method: zip.Store, ModifiedDate: 1<<5 | 1}) //nolint:staticcheck // 1980-01-01, with no extra field
		if err == nil {
			err = member.fill(w)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// A reader reads the members of a file, and keeps the first error.
type reader struct {
	*npy.Archive
	size int64
	err  error
}

// require notes a fault unless ok. It reports whether all is well so far.
func (r *reader) require(ok bool, format string, args ...any) bool {
	if r.err == nil && !ok {
		r.err = fmt.Errorf(format, args...)
	}
	return r.err == nil
}

// text returns a member whose checksum holds.
func (r *reader) text(name string) (text []byte) {
	at := slices.IndexFunc(r.File, func(f *zip.File) bool { return f.Name == name })
	if !r.require(at >= 0, "it has no %s", name) {
		return nil
	}
	size := float64(r.File[at].UncompressedSize64)
	if !r.require(size <= limit.Deflate*float64(r.size), "%s claims more bytes than the file can hold", name) {
		return nil
	}
	const decoded = 32 // A list of empty names takes so many times its text, while it grows.
	err := limit.Fits(decoded * size)
	if err == nil {
		text, err = fs.ReadFile(r.Reader, name)
	}
	r.require(err == nil, "%s: %w", name, err)
	return text
}

// array returns the elements of an array, and its shape.
func array[E grid.Float | int64](r *reader, name string, decode func(*npy.Array) ([]E, error)) (elements []E, shape []int) {
	if r.err == nil {
		r.err = r.Read(name, func(a *npy.Array) (err error) {
			shape = a.Shape
			elements, err = decode(a)
			return err
		})
	}
	return elements, shape
}

// cut takes the product of the lengths from the front of values.
func cut[E grid.Float](r *reader, name string, values *[]E, lengths ...int64) (front []E) {
	n := int64(1)
	for _, length := range lengths {
		if !r.require(length >= 0 && length <= int64(len(*values))/max(n, 1), "%s is shorter than the items need", name) {
			return nil
		}
		n *= length
	}
	front, *values = (*values)[:n:n], (*values)[n:]
	return front
}

// read checks the members against each other. The metric checks the items.
func read[T grid.Float](archive *npy.Archive, size int64) (c contents[T], err error) {
	r := &reader{Archive: archive, size: size}
	m, err := readManifest(r)
	if err != nil {
		return c, err
	}
	if m.Precision != precision[T]() {
		return c, fmt.Errorf("%w: open it as %s, not %s", ErrPrecision, m.Precision, precision[T]())
	}
	c.classifier, c.neighbors = m.Classifier, m.Neighbors
	if text := r.text(modelName); r.err == nil {
		if c.model, err = model.Read(bytes.NewReader(text)); err != nil {
			return c, fmt.Errorf("%s: %w", modelName, err)
		}
	}

	n := len(m.Names)
	shapes, layout := array(r, "shapes", npy.Integers)
	fullScales, _ := array(r, "full_scales", npy.Values[float64])
	r.require(len(m.Labels) == n && len(fullScales) == n && len(layout) == 2 && layout[0] == n && (n == 0 || layout[1] >= 2),
		"its names, labels, shapes and full scales are not of the same items")
	values, _ := array(r, "values", npy.Values[T])
	for i := 0; i < n && r.err == nil; i++ {
		lengths := shapes[i*layout[1]:][:layout[1]]
		item := grid.Grid[T]{Data: cut(r, "values", &values, lengths...), FullScale: fullScales[i]}
		for _, length := range lengths {
			item.Shape = append(item.Shape, int(length))
		}
		item.Shape, item.Channels = item.Shape[:len(lengths)-1], item.Shape[len(lengths)-1]
		c.entries = append(c.entries, Entry[T]{item, m.Names[i], m.Labels[i]})
	}
	r.require(len(values) == 0, "values is longer than the items need")

	if m.Sums == sumsVersion {
		lengths, _ := array(r, "sum_lengths", npy.Integers)
		sums, _ := array(r, "sums", npy.Values[float64])
		r.require(len(lengths) == n && finite(sums...), "its sums are not those of its items")
		for i := 0; i < n && r.err == nil; i++ {
			c.sums = append(c.sums, cut(r, "sums", &sums, lengths[i]))
		}
	}
	if s := m.Ridge; s != nil {
		weights, layout := array(r, "ridge_weights", npy.Values[float64])
		classes := slices.Compact(slices.Sorted(slices.Values(m.Labels)))
		if r.require(n > 0 && slices.Equal(s.Classes, classes) && len(s.Intercepts) == len(classes) && slices.Equal(layout, []int{len(classes), n}) &&
			min(s.Gamma, s.Penalty, s.Scale) > 0 && finite(weights...), "its ridge classifier is not that of its items") {
			c.ridge = &ridge.Classifier{
				Classes: classes, Gamma: s.Gamma, Penalty: s.Penalty, Scale: s.Scale,
				Weights: slices.Collect(slices.Chunk(weights, n)), Intercepts: s.Intercepts,
			}
		}
	}
	return c, damaged(r.err)
}

// readManifest reads the format's number first, since a later one may differ in all else.
func readManifest(r *reader) (m manifest, err error) {
	text := r.text(manifestName)
	var version struct{ Format int }
	if r.err == nil {
		r.err = json.Unmarshal(text, &version)
	}
	if version.Format > format {
		return m, fmt.Errorf("it is a gallery of format %d, and this version reads format %d: upgrade simdist", version.Format, format)
	}
	if r.require(version.Format > 0, "%s has no format", manifestName) {
		r.err = json.Unmarshal(text, &m)
	}
	r.require(m.Precision == "float32" || m.Precision == "float64", "its precision is %q", m.Precision)
	return m, damaged(r.err)
}

func damaged(err error) error {
	if err == nil || errors.Is(err, capacity.ErrMemory) {
		return err
	}
	return fmt.Errorf("it is damaged, cut short or no gallery (%w): restore it from a copy, or make it again", err)
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v - v) })
}
