package cell

import (
	"errors"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns the text of a file, which is UTF-8 unless a byte-order mark says
// UTF-16. Its lines end in \n, perhaps after \r.
func Text(data []byte) (string, error) {
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // else the call would only copy
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return "", err
		}
	}
	// DOS ends a file with Ctrl-Z, and loggers pad one with zeros.
	text := strings.TrimRight(unsafe.String(unsafe.SliceData(data), len(data)), "\x1a\x00")
	if strings.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file is not text in UTF-8, or in UTF-16 with a byte-order mark: unpack it if it is compressed, or save a table as CSV in UTF-8 and a picture as PNG")
	}
	if !strings.Contains(strings.TrimRight(text, "\n"), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // Excel's "CSV (Macintosh)"
	}
	return text, nil
}
