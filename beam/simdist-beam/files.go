package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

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

// using runs do with the file system that holds name, and names it in an error.
func using(ctx context.Context, name string, do func(filesystem.Interface) error) error {
	system, err := systemOf(ctx, name)
	if err == nil {
		err = do(system)
	}
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named && isLocal(name) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func exists(ctx context.Context, name string) bool {
	return using(ctx, name, func(system filesystem.Interface) error {
		_, err := system.Size(ctx, name)
		return err
	}) == nil
}

func readFile(ctx context.Context, name string, read func(io.Reader) error) error {
	return using(ctx, name, func(system filesystem.Interface) error {
		r, err := system.OpenRead(ctx, name)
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
func writeFile(ctx context.Context, name string, fill func(io.Writer) error) error {
	if isLocal(name) {
		return atomicfile.Write(ctx, name, fill)
	}
	return using(ctx, name, func(system filesystem.Interface) error {
		ctx, abandon := context.WithCancel(ctx)
		defer abandon()
		object, err := system.OpenWrite(ctx, name)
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
	return using(ctx, folder, func(system filesystem.Interface) error {
		names, err := system.List(ctx, folder+"/*")
		for _, name := range names {
			err = errors.Join(err, system.(filesystem.Remover).Remove(ctx, name))
		}
		return err
	})
}

// maxDepth is how many levels of a remote folder are read. Beam has no pattern
// for any depth that all its file systems know.
const maxDepth = 8

// fetch returns a local path for a set. It copies a remote file or folder into dir.
func fetch(ctx context.Context, name, dir string) (string, error) {
	if isLocal(name) {
		return name, nil
	}
	local := filepath.Join(dir, path.Base(name))
	if !strings.HasSuffix(name, "/") {
		if !exists(ctx, name) && path.Ext(name) == "" {
			return "", fmt.Errorf("cannot read %s: if it is a folder, end its name in /", name)
		}
		return local, download(ctx, name, local)
	}
	var files []string
	err := using(ctx, name, func(system filesystem.Interface) error {
		for depth := range maxDepth {
			level, err := system.List(ctx, name+strings.Repeat("*/", depth)+"*")
			if err != nil {
				return err
			}
			files = append(files, level...)
		}
		if len(files) == 0 {
			return errors.New("there are no files in it")
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	for _, file := range files {
		switch inner := strings.TrimPrefix(file, name); {
		case strings.HasSuffix(file, "/"): // a marker for a folder
		case !filepath.IsLocal(inner):
			return "", fmt.Errorf("%s cannot be a file in the folder %s: rename it", file, name)
		default:
			if err := download(ctx, file, filepath.Join(local, inner)); err != nil {
				return "", err
			}
		}
	}
	return local, nil
}

func download(ctx context.Context, name, local string) error {
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return err
	}
	file, err := os.Create(local)
	if err != nil {
		return err
	}
	return errors.Join(copyFile(ctx, file, name), file.Close())
}
