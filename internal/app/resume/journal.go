package resume

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/simdist/simdist/internal/base/atomicfile"
	"github.com/simdist/simdist/pairwise"
)

var (
	order    = binary.LittleEndian
	crcTable = crc32.MakeTable(crc32.Castagnoli)
)

// A record says that a region is finished, and holds what is needed to check or
// to restore it. On disk it is the length and the checksum of the rest, the
// four bounds, and the payload.
type record struct {
	region  pairwise.Region
	payload []byte
}

const (
	frameLen  = 8
	boundsLen = 16
)

// A journal is a file of records that one process at a time appends to. It is
// never synced: a record that a power cut tore or lost is computed again.
type journal struct {
	file   *os.File
	unlock func()
	empty  bool
}

// openJournal returns the journal at path, which it makes if need be, and the
// whole records in it.
func openJournal(path string) (*journal, []record, error) {
	unlock, err := atomicfile.TryLock(path)
	if errors.Is(err, atomicfile.ErrLocked) {
		return nil, nil, fmt.Errorf("another process is doing the same work in %s: wait for it, or stop it", path)
	} else if err != nil {
		return nil, nil, err
	}
	j := &journal{unlock: unlock}
	records, err := j.load(path)
	if err != nil {
		return nil, nil, errors.Join(err, j.close(false))
	}
	j.empty = len(records) == 0
	return j, records, nil
}

func (j *journal) load(path string) (records []record, err error) {
	if j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(j.file)
	if err != nil {
		return nil, err
	}
	end := 0
	for rest := data; len(rest) >= frameLen; rest = data[end:] {
		size, body := int64(order.Uint32(rest)), rest[frameLen:]
		if size < boundsLen || size > int64(len(body)) || crc32.Checksum(body[:size], crcTable) != order.Uint32(rest[4:]) {
			break
		}
		span := func(at int) pairwise.Span {
			return pairwise.Span{Start: int(order.Uint32(body[at:])), End: int(order.Uint32(body[at+4:]))}
		}
		records = append(records, record{pairwise.Region{Rows: span(0), Columns: span(8)}, body[boundsLen:size]})
		end += frameLen + int(size)
	}
	_, err = j.file.Seek(int64(end), io.SeekStart)
	return records, errors.Join(err, j.file.Truncate(int64(end)))
}

func (j *journal) append(r record) error {
	data := make([]byte, frameLen, frameLen+boundsLen+len(r.payload))
	for _, bound := range []int{r.region.Rows.Start, r.region.Rows.End, r.region.Columns.Start, r.region.Columns.End} {
		data = order.AppendUint32(data, uint32(bound))
	}
	data = append(data, r.payload...)
	order.PutUint32(data, uint32(len(data)-frameLen))
	order.PutUint32(data[4:], crc32.Checksum(data[frameLen:], crcTable))
	j.empty = false
	_, err := j.file.Write(data)
	return err
}

// close deletes the journal if its work is finished, or it holds none.
func (j *journal) close(finished bool) (err error) {
	if j.file != nil {
		if err = j.file.Close(); finished || j.empty {
			err = errors.Join(err, os.Remove(j.file.Name()))
		}
	}
	j.unlock()
	return err
}
