package dataset

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/picture"
)

const (
	saveAsCSV   = "save its sheet as CSV"
	saveAsArray = "save the variable with numpy.save"
	unpackIt    = "unpack it"
)

// foreignFormats are known and not read. In a magic, ? stands for any byte.
var foreignFormats = []struct {
	name, extensions string
	magics           []string
	cure             string
}{
	{"ARFF", ".arff", nil, "use the .ts copy that the UCR and UEA archives have beside it, or save it as CSV"},
	{"TSF", ".tsf", nil, "load it with aeon or sktime, and save it as .ts or as a CSV of id, time and value"},
	{"gallery", ".gallery", nil, "one serves only as the first SET of nearest and classify"},
	{"xlsx", ".xlsx .xlsm", []string{"PK\x03\x04??????????????????????????[Content_Types]", "PK\x03\x04??????????????????????????docProps/", "PK\x03\x04??????????????????????????xl/"}, saveAsCSV},
	{"xls", ".xls", []string{"\xd0\xcf\x11\xe0"}, saveAsCSV},
	{"OpenDocument", ".ods", nil, saveAsCSV},
	{"Parquet", ".parquet .pq", []string{"PAR1\x15"}, "load it with pandas, and save it with to_csv"},
	{"Arrow", ".arrow .feather", []string{"ARROW1\x00"}, "load it with pandas, and save it with to_csv"},
	{"JSON", ".json .jsonl", nil, "load it with pandas, and save it with to_csv"},
	{"SQLite", ".sqlite", []string{"SQLite format 3\x00"}, "export the table as CSV"},
	{"MAT", ".mat", []string{"MATLAB ?.? MAT-file"}, "load it with scipy.io.loadmat, and " + saveAsArray},
	{"netCDF", ".nc .nc4", []string{"CDF\x01", "CDF\x02", "CDF\x05"}, "load it with xarray, and " + saveAsArray},
	{"HDF5", ".h5 .hdf5 .hdf", []string{"\x89HDF"}, "load it with h5py, and " + saveAsArray},
	{"pickle", ".pkl .pickle", nil, "load it in Python, and " + saveAsArray},
	{"HEIC", ".heic .heif", []string{"????ftyphei", "????ftypmif1"}, "export it as JPEG or PNG"},
	{"AVIF", ".avif", []string{"????ftypavi"}, "export it as JPEG or PNG"},
	{"DICOM", ".dcm", []string{strings.Repeat("?", 128) + "DICM"}, "load it with pydicom, and " + saveAsArray},
	{"compressed sound", ".mp3 .flac .ogg .m4a", []string{"fLaC\x00", "OggS\x00"}, "convert it to WAV"},
	{"gzip", ".gz .tgz", []string{"\x1f\x8b"}, unpackIt + " with gunzip"},
	{"bzip2, xz or zstd", ".bz2 .xz .zst", []string{"BZh?1AY&SY", "\xfd7zXZ", "\x28\xb5\x2f\xfd"}, unpackIt},
	{"zip", ".zip", []string{"PK\x03\x04"}, unpackIt + ", or name it .npz if it holds arrays"},
}

// refuseForeign returns an error if a file has a format that is known and not
// read. Its name counts first, since one format may be built on another.
func refuseForeign(path string, data []byte) error {
	extension := strings.ToLower(filepath.Ext(path))
	if tagged := taggedExtension(data); tagged != "" && extension != ".tsf" {
		extension = tagged
	}
	for _, byName := range []bool{true, false} {
		for _, f := range foreignFormats {
			if byName && extension != "" && strings.Contains(f.extensions+" ", extension+" ") ||
				!byName && slices.ContainsFunc(f.magics, func(magic string) bool { return picture.StartsWith(data, magic) }) {
				return fmt.Errorf("%s files are not read: %s", f.name, f.cure)
			}
		}
	}
	return nil
}

// taggedExtension returns the usual extension of a text whose first line, after
// any comments, is a tag of ARFF or TSF.
func taggedExtension(data []byte) string {
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '%' || line[0] == '#' {
			continue
		}
		if tag := strings.ToLower(string(line[:min(len(line), len("@attribute"))])); tag != "@attribute" && !strings.HasPrefix(tag, "@relation") {
			return ""
		}
		if bytes.Contains(data, []byte("\n@frequency")) || bytes.Contains(data, []byte("series_name string")) {
			return ".tsf"
		}
		return ".arff"
	}
	return ""
}
