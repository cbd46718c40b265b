package resume

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/pairwise"
)

// Matrix writes the job's distances to an .npy file. Until they are all there,
// the file is PATH.FINGERPRINT.partial, beside PATH.FINGERPRINT.journal.
func (j Job[T]) Matrix(ctx context.Context, path string) (err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // so that the link survives the rename
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: a matrix is written in tiles, so name a plain file", path)
	}
	stem := path + "." + j.fingerprint("matrix")
	j.noteOtherWork(path, stem)
	log, records, err := openJournal(stem + ".journal")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.close(err == nil)) }()
	file, err := os.OpenFile(stem+".partial", os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm() | 0o600) // Some file systems have no modes.
	}
	if err = errors.Join(j.fill(ctx, path, file, log, records), file.Close()); err == nil {
		return os.Rename(file.Name(), path)
	}
	if log.empty {
		return errors.Join(err, os.Remove(file.Name()))
	}
	j.Note("the finished tiles are kept in %s: run the same command to go on", file.Name())
	return err
}

// noteOtherWork tells of unfinished matrices for the same path. They are left
// alone: they may be weeks of work, and this run a slip of the hand.
func (j Job[T]) noteOtherWork(path, stem string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // Opening the journal will report a bad folder.
	for _, entry := range entries {
		other, ok := strings.CutSuffix(entry.Name(), ".partial")
		if ok && other != filepath.Base(stem) && len(other) == len(filepath.Base(stem)) && strings.HasPrefix(other, filepath.Base(path)+".") {
			j.Note("the inputs, parameters, instruction set or version have changed since %s was begun, so it is not used; "+
				"delete %s.* unless you mean to finish it", entry.Name(), other)
		}
	}
}

// fill computes what the records do not vouch for.
func (j Job[T]) fill(ctx context.Context, path string, file *os.File, log *journal, records []record) error {
	m := &matrixFile[T]{file: file, columns: len(j.Columns), symmetric: j.Columns == nil}
	if m.symmetric {
		m.columns = len(j.Rows)
	}
	header := dataset.NPYHeader[T](len(j.Rows), m.columns)
	m.start = int64(len(header))
	size := m.offset(len(j.Rows), 0)
	var have []pairwise.Region
	var held int64
	for _, r := range records {
		if sum, bytes, err := m.read(r.region); err == nil && slices.Equal(order.AppendUint32(nil, sum), r.payload) {
			have, held = append(have, r.region), held+bytes
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if held > 0 {
		j.Note("going on from %s, which holds %.1f%% of the matrix", file.Name(), min(100*float64(held)/float64(size-m.start), 100))
	}
	if err := capacity.Disk(filepath.Dir(path), float64(size-held)); err != nil {
		cure := "write to another disk"
		if unsafe.Sizeof(T(0)) == 8 {
			cure += ", or halve it with --float32"
		}
		return fmt.Errorf("cannot write %dx%d distances to %s: %w; %s", len(j.Rows), m.columns, path, err, cure)
	}
	if _, err := file.WriteAt(header, 0); err != nil {
		return err
	}
	err := j.tiles(ctx, have, func(tile pairwise.Tile) error {
		sum, err := m.write(tile)
		if err != nil {
			return err
		}
		return log.append(record{tile.Region, order.AppendUint32(nil, sum)})
	})
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Sync())
}

func (j Job[T]) tiles(ctx context.Context, have []pairwise.Region, deliver func(pairwise.Tile) error) error {
	if j.Columns == nil {
		return pairwise.Tiles(ctx, j.Distance, j.Rows, have, deliver, pairwise.WithProgress(j.Progress))
	}
	return pairwise.CrossTiles(ctx, j.Distance, j.Rows, j.Columns, have, deliver, pairwise.WithProgress(j.Progress))
}

// A matrixFile is the values of an .npy file, read and written by tiles. A tile's
// checksum covers its rows and then, in a symmetric matrix, those of its mirror.
type matrixFile[T grid.Float] struct {
	file      *os.File
	start     int64
	columns   int
	symmetric bool
	values    []T
}

func (m *matrixFile[T]) offset(row, column int) int64 {
	return m.start + (int64(row)*int64(m.columns)+int64(column))*int64(unsafe.Sizeof(T(0)))
}

// places returns where the entries of a tile stand.
func (m *matrixFile[T]) places(r pairwise.Region) []pairwise.Region {
	if m.symmetric && r.Rows != r.Columns {
		return []pairwise.Region{r, {Rows: r.Columns, Columns: r.Rows}}
	}
	return []pairwise.Region{r}
}

func (m *matrixFile[T]) read(r pairwise.Region) (sum uint32, bytes int64, err error) {
	for _, place := range m.places(r) {
		row := bytesOf(make([]T, place.Columns.Len()))
		for i := place.Rows.Start; i < place.Rows.End; i++ {
			if _, err := m.file.ReadAt(row, m.offset(i, place.Columns.Start)); err != nil {
				return 0, 0, err
			}
			sum, bytes = crc32.Update(sum, crcTable, row), bytes+int64(len(row))
		}
	}
	return sum, bytes, nil
}

func (m *matrixFile[T]) write(tile pairwise.Tile) (sum uint32, err error) {
	m.values = slices.Grow(m.values[:0], len(tile.Data))[:len(tile.Data)]
	for mirrored, place := range m.places(tile.Region) {
		if mirrored == 0 {
			for i, d := range tile.Data {
				m.values[i] = T(d)
			}
		} else {
			transpose(m.values, tile.Data, tile.Rows.Len(), tile.Columns.Len())
		}
		data := littleEndian(m.values)
		sum = crc32.Update(sum, crcTable, data)
		for i, size := 0, len(data)/place.Rows.Len(); i < place.Rows.Len(); i++ {
			if _, err := m.file.WriteAt(data[i*size:][:size], m.offset(place.Rows.Start+i, place.Columns.Start)); err != nil {
				return 0, err
			}
		}
	}
	return sum, nil
}

// transpose takes a few rows at a time, so that it fills whole cache lines.
func transpose[T grid.Float](dst []T, src []float64, rows, columns int) {
	const band = 8
	for first := 0; first < rows; first += band {
		for j := range columns {
			for i := first; i < min(first+band, rows); i++ {
				dst[j*rows+i] = T(src[i*columns+j])
			}
		}
	}
}

// littleEndian returns the bytes of values as the file holds them, and may
// spoil the values.
func littleEndian[T grid.Float](values []T) []byte {
	data := bytesOf(values)
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		for value := range slices.Chunk(data, int(unsafe.Sizeof(T(0)))) {
			slices.Reverse(value)
		}
	}
	return data
}
