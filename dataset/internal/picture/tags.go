package picture

// The directories of TIFF 6.0 (section 2) and BigTIFF, which Exif shares.

import (
	"bytes"
	"encoding/binary"
	"math"
)

const (
	subfileTag      = 254
	oldSubfileTag   = 255
	widthTag        = 256
	heightTag       = 257
	bitsTag         = 258
	compressionTag  = 259
	photometricTag  = 262
	fillOrderTag    = 266
	descriptionTag  = 270
	stripOffsetsTag = 273
	orientationTag  = 274
	samplesTag      = 277
	stripRowsTag    = 278
	stripBytesTag   = 279
	planarTag       = 284
	faxOptionsTag   = 292
	predictorTag    = 317
	colorMapTag     = 320
	tileWidthTag    = 322
	tileHeightTag   = 323
	tileOffsetsTag  = 324
	tileBytesTag    = 325
	childrenTag     = 330
	extraSamplesTag = 338
	sampleFormatTag = 339
	jpegTablesTag   = 347
	imageDepthTag   = 32997
	noDataTag       = 42113 // GDAL's
)

// A directory holds the tags of one page.
type directory struct {
	file  []byte
	order binary.ByteOrder
	tags  map[int]field
}

// A field is the bytes of a tag's values, and the size of one.
type field struct {
	values []byte
	size   int
}

// fieldSizes is indexed by type. It leaves out fractions, which no tag here has.
var fieldSizes = [...]int{1: 1, 2: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

// number reads an unsigned one of as many bytes as b has. One that is too large
// for any file comes back as the largest int.
func (d *directory) number(b []byte) int {
	var v uint64
	for i := range b {
		if d.order == binary.BigEndian {
			v = v<<8 | uint64(b[i])
		} else {
			v |= uint64(b[i]) << (8 * i)
		}
	}
	return int(min(v, math.MaxInt))
}

// span returns count things of a size at an offset, or nil if the file ends sooner.
func (d *directory) span(offset, count, size int) []byte {
	if offset > len(d.file) || count > (len(d.file)-offset)/size {
		return nil
	}
	return d.file[offset:][:count*size]
}

func (d *directory) count(tag int) int { return len(d.tags[tag].values) / max(d.tags[tag].size, 1) }

// at returns value i of a tag, or otherwise if it has none.
func (d *directory) at(tag, i, otherwise int) int {
	if f := d.tags[tag]; i < d.count(tag) {
		return d.number(f.values[i*f.size:][:f.size])
	}
	return otherwise
}

func (d *directory) get(tag, otherwise int) int { return d.at(tag, 0, otherwise) }

// readDirectories returns the first directories of a file, up to most.
func readDirectories(file []byte, most int) (all []*directory, err error) {
	if len(file) < 16 {
		return nil, errCut
	}
	head := directory{file: file, order: binary.LittleEndian}
	if file[0] == 'M' {
		head.order = binary.BigEndian
	}
	word, counter := 4, 2 // the bytes of an offset, and of the count of entries
	if head.number(file[2:4]) == 43 {
		word, counter = 8, 8
	}
	// Directories do not overlap, so the size of the file bounds them, even in a loop.
	budget, entrySize := len(file), 4+2*word
	for at := head.number(file[word : 2*word]); at != 0 && len(all) < most; {
		d := &directory{file: file, order: head.order, tags: map[int]field{}}
		count := d.span(at, 1, counter)
		if count == nil {
			return nil, errCut
		}
		entries := d.span(at+counter, d.number(count), entrySize)
		next := d.span(at+counter+len(entries), 1, word)
		if entries == nil || next == nil {
			return nil, errCut
		}
		if budget -= counter + len(entries); budget < 0 || len(entries) == 0 {
			return nil, errHeader
		}
		for ; len(entries) > 0; entries = entries[entrySize:] {
			kind, n, inline := d.number(entries[2:4]), d.number(entries[4:][:word]), entries[4+word:][:word]
			if kind >= len(fieldSizes) || fieldSizes[kind] == 0 {
				continue
			}
			f := field{size: fieldSizes[kind]}
			if n <= word/f.size {
				f.values = inline[:n*f.size]
			} else if f.values = d.span(d.number(inline), n, f.size); f.values == nil && most > 1 {
				return nil, errCut
			}
			d.tags[d.number(entries[:2])] = f
		}
		all, at = append(all, d), d.number(next)
	}
	return all, nil
}

func (d *directory) orientation() int {
	if o := d.get(orientationTag, 0); o <= 8 {
		return o
	}
	return 0
}

const exifPrefix = "Exif\x00\x00"

// exifOrientation returns 0 for Exif data that is absent or damaged, as viewers do.
func exifOrientation(exif []byte) int {
	if all, _ := readDirectories(bytes.TrimPrefix(exif, []byte(exifPrefix)), 1); all != nil {
		return all[0].orientation()
	}
	return 0
}
