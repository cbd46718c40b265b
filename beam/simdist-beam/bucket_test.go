package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/simdist/simdist/model"
)

func init() {
	filesystem.Register("test", func(context.Context) filesystem.Interface { return buckets{} })
	pauses = make([]time.Duration, len(pauses))
}

// A bucket stands in for the remote ones: an object appears when it is closed,
// there are no folders, and requests may fail.
type bucket struct {
	host    string
	mu      sync.Mutex
	objects map[string][]byte
	fails   func(request, key string) bool
}

var (
	allBuckets sync.Map // by host
	errRefused = errors.New("503 Service Unavailable")
)

func newBucket(m model.Model) *bucket {
	b := &bucket{host: strings.ToLower(rand.Text()), objects: map[string][]byte{"model.json": written(m.Write)}}
	allBuckets.Store(b.host, b)
	return b
}

func (b *bucket) name(key string) string { return "test://" + b.host + "/" + key }

func (b *bucket) key(name string) string { return strings.TrimPrefix(name, b.name("")) }

func (b *bucket) keys() []string { return slices.Sorted(maps.Keys(b.objects)) }

func (b *bucket) options(t testing.TB, set, output string, flags ...string) options {
	o, err := parse(append([]string{"matrix", b.name(set), "--model", b.name("model.json"), "-o", b.name(output), "--quiet"}, flags...))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// buckets is their file system. Like Beam's for gs:// and s3://, it parses the names
// that it is given as URLs, and lists literal ones.
type buckets struct{}

func (buckets) serve(request, name string, do func(b *bucket, key string) error) error {
	u, err := url.Parse(name)
	if err != nil {
		return err
	}
	found, _ := allBuckets.Load(u.Host)
	b := found.(*bucket)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.fails != nil && b.fails(request, u.Path[1:]) {
		return errRefused
	}
	return do(b, u.Path[1:])
}

func (buckets) Close() error { return nil }

func (buckets) Size(context.Context, string) (int64, error) { return 0, errors.ErrUnsupported }

func (s buckets) List(_ context.Context, glob string) (names []string, err error) {
	err = s.serve("list", glob, func(b *bucket, pattern string) error {
		for _, key := range b.keys() {
			if must(path.Match(pattern, key)) {
				names = append(names, b.name(key))
			}
		}
		return nil
	})
	return names, err
}

func (s buckets) OpenRead(_ context.Context, name string) (r io.ReadCloser, err error) {
	err = s.serve("read", name, func(b *bucket, key string) error {
		data, ok := b.objects[key]
		if r = io.NopCloser(bytes.NewReader(data)); !ok {
			return fs.ErrNotExist
		}
		return nil
	})
	return r, err
}

func (s buckets) Remove(_ context.Context, name string) error {
	return s.serve("remove", name, func(b *bucket, key string) error {
		delete(b.objects, key)
		return nil
	})
}

func (buckets) OpenWrite(_ context.Context, name string) (io.WriteCloser, error) {
	return &upload{name: name}, nil
}

type upload struct {
	bytes.Buffer
	name string
}

func (u *upload) Close() error {
	return buckets{}.serve("write", u.name, func(b *bucket, key string) error {
		b.objects[key] = u.Bytes()
		return nil
	})
}
