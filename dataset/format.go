package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/simdist/simdist/dataset/internal/picture"
	"github.com/simdist/simdist/dataset/internal/wav"
	"github.com/simdist/simdist/internal/engine/npy"
)

type format int

const (
	unknownFormat format = iota
	pictureFormat
	npyFormat
	npzFormat
	tableFormat
	tsFormat
	soundFormat
)

// formatOf goes by the extension, or by the first bytes where that says nothing.
func formatOf(path string) format {
	switch extension := strings.ToLower(filepath.Ext(File(path))); {
	case picture.HasExtension(extension):
		return pictureFormat
	case extension == ".npy":
		return npyFormat
	case extension == ".npz":
		return npzFormat
	case extension == ".csv", extension == ".tsv", extension == ".txt":
		return tableFormat
	case extension == ".ts":
		return tsFormat
	case extension == ".wav":
		return soundFormat
	}
	return formatOfContent(firstBytes(path))
}

func formatOfContent(head []byte) format {
	switch {
	case wav.HasMagic(head):
		return soundFormat
	case bytes.HasPrefix(head, []byte(npy.Magic)):
		return npyFormat
	case picture.HasMagic(head):
		return pictureFormat
	}
	return unknownFormat
}

// firstBytes returns the start of a regular file; a pipe can be read only once.
func firstBytes(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close() //nolint:errcheck // only read
	head, _ := io.ReadAll(io.LimitReader(f, 1<<11))
	return head
}

// File returns the file that a source's path names: "sets.npz" for the array
// "sets.npz:x_train", and any other path as it is.
func File(path string) string {
	const mark = ".npz:"
	for i := len(path) - len(mark); i >= 0; i-- {
		if path[i] == '.' && strings.EqualFold(path[i:i+len(mark)], mark) {
			if _, err := os.Lstat(path); err != nil { // else a file has that very name
				return path[:i+len(mark)-1]
			}
		}
	}
	return path
}

func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// IsSet reports whether path is of a kind that usually holds many items: a
// folder, an .npz or a .ts file.
func IsSet(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return true
	}
	f := formatOf(path)
	return f == npzFormat || f == tsFormat
}

// IsPicture reports whether the extension of path is that of a picture format.
func IsPicture(path string) bool { return picture.HasExtension(filepath.Ext(path)) }

// An input is a source whose format is known.
type input struct {
	Source
	format format
	folder *folder // nil for a file
}

// mayBeOne reports whether a set could also be read as one item.
func (in input) mayBeOne() bool {
	return in.Role == AsSet && in.folder == nil && (in.format == npyFormat || in.format == npzFormat || in.format == tableFormat)
}

// size returns the bytes that reading the input goes through.
func (in input) size() (bytes int64) {
	if in.folder == nil {
		return fileSize(File(in.Path))
	}
	for _, e := range in.folder.entries {
		bytes += fileSize(in.folder.path(e.name))
	}
	return bytes
}

func resolve(source Source) (input, error) {
	if source.Role < AsItem || source.Role > AsLabeledSet {
		return input{}, fmt.Errorf("there is no role %d", source.Role)
	}
	info, err := os.Stat(File(source.Path))
	if err != nil {
		return input{}, err
	}
	if !info.IsDir() {
		f := formatOf(source.Path)
		if f == unknownFormat {
			f = tableFormat
		}
		return input{Source: source, format: f}, nil
	}
	if source.Role == AsItem {
		return input{}, errors.New("a folder is a set, and one item is needed here: name a file in it")
	}
	folder, err := listFolder(source.Path)
	if err != nil {
		return input{}, err
	}
	return input{Source: source, format: folder.entries[0].format, folder: folder}, nil
}
