package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/gcs"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/s3"

	"github.com/simdist/simdist/internal/base/atomicfile"
)

// scheme returns the "gs" of gs://bucket/name, and "" for a local file.
func scheme(name string) string { return name[:max(strings.Index(name, "://"), 0)] }

func isLocal(name string) bool { return scheme(name) == "" }

// systems keeps a file system open for each scheme, since opening one signs in.
var systems sync.Map

func systemOf(ctx context.Context, name string) (filesystem.Interface, error) {
	if system, ok := systems.Load(scheme(name)); ok {
		return system.(filesystem.Interface), nil
	}
	system, err := filesystem.New(context.WithoutCancel(ctx), name)
	if err != nil {
		return nil, errors.New("the name must be local, or start with gs:// or s3://")
	}
	systems.Store(scheme(name), system)
	return system, nil
}

// address returns a name as Beam must be given it. Beam parses a name in a bucket
// as a URL, and would end it at a # and decode a %20. The names that it lists are
// literal, as all of ours are.
func address(name string) string {
	if isLocal(name) {
		return name
	}
	bucket, key := splitName(name)
	return (&url.URL{Scheme: scheme(name), Host: bucket, Path: "/" + key}).String()
}

func splitName(name string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(name, scheme(name)+"://"), "/")
	return bucket, key
}

// using runs do with the file system that holds name, and names it in an error.
func using(ctx context.Context, name string, do func(system filesystem.Interface, address string) error) error {
	system, err := systemOf(ctx, name)
	if err == nil {
		err = do(system, address(name))
	}
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named && isLocal(name) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// pauses are the waits between the tries of a request to a bucket.
var pauses = []time.Duration{time.Second, 4 * time.Second, 15 * time.Second}

// retrying is using for a request that may be repeated whole. A bucket fails now
// and then, and the thousands of requests of one job would meet that.
func retrying(ctx context.Context, name string, do func(system filesystem.Interface, address string) error) error {
	return using(ctx, name, func(system filesystem.Interface, address string) error {
		err := do(system, address)
		for _, pause := range pauses {
			if err == nil || isLocal(name) {
				break
			}
			select {
			case <-ctx.Done():
				return err
			case <-time.After(pause):
				err = do(system, address)
			}
		}
		return err
	})
}

func list(ctx context.Context, pattern string) (names []string, err error) {
	err = retrying(ctx, pattern, func(system filesystem.Interface, address string) (err error) {
		names, err = system.List(ctx, address)
		return err
	})
	return names, err
}

// exists asks a bucket for a listing, since only there do all of Beam's file
// systems tell an absent file from a failed request.
func exists(ctx context.Context, name string) (bool, error) {
	if !isLocal(name) {
		names, err := list(ctx, name)
		return len(names) > 0, err
	}
	_, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func readFile(ctx context.Context, name string, read func(io.Reader) error) error {
	return using(ctx, name, func(system filesystem.Interface, address string) error {
		r, err := system.OpenRead(ctx, address)
		if err != nil {
			return err
		}
		return errors.Join(read(r), r.Close())
	})
}

func copyFile(ctx context.Context, w io.Writer, name string) error {
	return readFile(ctx, name, func(r io.Reader) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// writeFile makes a file appear whole or not at all, since a runner may stop a
// task halfway, or run it twice at once. Beam would write a local file in place.
// An object in a bucket appears when it is closed, so a bad one is left open.
// fill may be called again, to start anew.
func writeFile(ctx context.Context, name string, fill func(io.Writer) error) error {
	if isLocal(name) {
		return atomicfile.Write(ctx, name, fill)
	}
	return retrying(ctx, name, func(system filesystem.Interface, address string) error {
		if scheme(name) == "s3" {
			return uploadToS3(ctx, name, fill)
		}
		ctx, abandon := context.WithCancel(ctx)
		defer abandon()
		object, err := system.OpenWrite(ctx, address)
		if err != nil {
			return err
		}
		w := bufio.NewWriterSize(object, 1<<20)
		if err := fill(w); err != nil {
			return err
		}
		if err := w.Flush(); err != nil {
			return err
		}
		return object.Close()
	})
}

func removeFolder(ctx context.Context, folder string) error {
	if isLocal(folder) {
		return os.RemoveAll(folder)
	}
	return retrying(ctx, folder+"/*", func(system filesystem.Interface, pattern string) error {
		names, err := system.List(ctx, pattern)
		for _, name := range names {
			err = errors.Join(err, system.(filesystem.Remover).Remove(ctx, address(name)))
		}
		return err
	})
}
