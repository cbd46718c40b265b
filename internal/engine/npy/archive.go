package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/simdist/simdist/internal/base/limit"
)

// An Archive is an .npz file.
type Archive struct {
	*zip.Reader
	Names []string // of the arrays, without ".npy"

	files map[string]*zip.File
	size  int64
}

// OpenArchive lists the arrays of an .npz of the given size in bytes.
func OpenArchive(r io.ReaderAt, size int64) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("not an .npz archive, or one that is cut short: %w", err)
	}
	a := &Archive{Reader: z, files: map[string]*zip.File{}, size: size}
	for _, f := range z.File {
		if name, ok := strings.CutSuffix(f.Name, ".npy"); ok && !strings.HasPrefix(name, "__MACOSX/") {
			a.Names, a.files[name] = append(a.Names, name), f
		}
	}
	return a, nil
}

// Read calls use with the named array, and then verifies its checksum.
func (a *Archive) Read(name string, use func(*Array) error) error {
	if err := a.read(a.files[name], use); err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return nil
}

func (a *Archive) read(f *zip.File, use func(*Array) error) error {
	if f == nil {
		return errors.New("the archive has none of that name")
	}
	most := min(f.CompressedSize64, uint64(a.size))
	if f.Method != zip.Store {
		most *= limit.Deflate
	}
	if f.UncompressedSize64 > most {
		return fmt.Errorf("it claims %d bytes, more than the archive can hold", f.UncompressedSize64)
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close() //nolint:errcheck // only read
	array, err := Open(r, int64(f.UncompressedSize64), limit.Unpacked)
	if err != nil {
		return err
	}
	if err := use(array); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, r); err != nil {
		return damaged(err)
	}
	return nil
}
