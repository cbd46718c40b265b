package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
)

// maxDepth is how many levels of a remote folder are read. Beam has no pattern
// for any depth that all its file systems know.
const maxDepth = 8

// fetch returns a local path for an input. It copies a remote file or folder into dir.
func fetch(ctx context.Context, name, dir string) (string, error) {
	if isLocal(name) {
		return name, nil
	}
	local := filepath.Join(dir, path.Base(name))
	if strings.HasSuffix(name, "/") {
		return local, downloadFolder(ctx, name, local)
	}
	file, array := name, ""
	if at := strings.LastIndex(strings.ToLower(name), ".npz:"); at >= 0 {
		file, array = name[:at+len(".npz")], name[at+len(".npz"):]
	}
	if found, err := exists(ctx, file); err != nil {
		return "", err
	} else if !found {
		return "", fmt.Errorf("there is no file %s: if it is a folder, end its name in /", file)
	}
	local = filepath.Join(dir, path.Base(file))
	return local + array, download(ctx, file, local)
}

func downloadFolder(ctx context.Context, name, local string) error {
	var files []string
	for depth := range maxDepth {
		level, err := list(ctx, name+strings.Repeat("*/", depth)+"*")
		if err != nil {
			return err
		}
		files = append(files, level...)
	}
	if len(files) == 0 {
		return fmt.Errorf("%s: there are no files in it", name)
	}
	for _, file := range files {
		switch inner := strings.TrimPrefix(file, name); {
		case strings.HasSuffix(file, "/"): // a marker for a folder
		case !filepath.IsLocal(inner):
			return fmt.Errorf("%s cannot be a file in the folder %s: rename it", file, name)
		default:
			if err := download(ctx, file, filepath.Join(local, inner)); err != nil {
				return err
			}
		}
	}
	return nil
}

func download(ctx context.Context, name, local string) error {
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return err
	}
	return retrying(ctx, name, func(system filesystem.Interface, address string) error {
		r, err := system.OpenRead(ctx, address)
		if err != nil {
			return err
		}
		file, err := os.Create(local)
		if err == nil {
			_, err = io.Copy(file, r)
			err = errors.Join(err, file.Close())
		}
		return errors.Join(err, r.Close())
	})
}
