package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/simdist/simdist/dataset"
)

func TestNamesInABucketAreLiteral(t *testing.T) {
	b := newBucket(euclidean)
	b.objects["run"] = []byte("another's")
	for i, name := range []string{"a b", "a%20b", "c#1?%"} {
		b.objects["s#t/"+name+".npy"] = written(func(w io.Writer) error { return dataset.WriteNPY(w, onALine(3)[i]) })
	}
	want := append(b.keys(), "run#1%.npy")
	if err := run(t.Context(), b.options(t, "s#t/", "run#1%.npy")); err != nil {
		t.Fatal(err)
	}
	slices.Sort(want)
	if !slices.Equal(b.keys(), want) || string(b.objects["run"]) != "another's" || !bytes.Equal(b.objects["run#1%.npy"], lineMatrix(3)) {
		t.Errorf("the bucket holds %q, or the matrix is wrong", b.keys())
	}
}

func TestStagingOutlivesPassingErrors(t *testing.T) {
	b, requests := newBucket(euclidean), 0
	b.objects["set.npy"] = npy(onALine(7))
	b.fails = func(string, string) bool { requests++; return requests%3 != 0 }
	j, err := stage[float64](t.Context(), b.options(t, "set.npy", "out.npy", "--block", "2"))
	if err != nil {
		t.Fatal(err)
	}
	b.fails = nil
	if must(beam.Run(t.Context(), "direct", j.pipeline())); !bytes.Equal(b.objects["out.npy"], lineMatrix(7)) {
		t.Error("the matrix is not |i − j|")
	}

	b.fails = func(request, key string) bool { return request == "write" && strings.HasSuffix(key, "rows-4") }
	if _, err := stage[float64](t.Context(), b.options(t, "set.npy", "new.npy", "--block", "2")); !errors.Is(err, errRefused) || len(b.keys()) != 3 {
		t.Errorf("a lasting error gave %v, and left %q", err, b.keys())
	}
}

func TestOnlyAFinishedJobCountsAsOne(t *testing.T) {
	b := newBucket(euclidean)
	b.objects["set.npy"], b.objects["out.npy"] = npy(onALine(3)), []byte("of an earlier run")
	j := must(stage[float64](t.Context(), b.options(t, "set.npy", "out.npy")))
	if err := j.checkFinished(t.Context()); err == nil || !strings.Contains(err.Error(), "ended before") {
		t.Errorf("a cancelled job gave %v", err)
	}
	b.fails = func(_, key string) bool { return key != "out.npy" }
	if err := j.checkFinished(t.Context()); !errors.Is(err, errRefused) {
		t.Errorf("a cancelled job and a failed look-up gave %v", err)
	}
}

func TestAFailedWriteKeepsTheOldObject(t *testing.T) {
	b, broken := newBucket(euclidean), errors.New("broken")
	b.objects["out.npy"] = []byte("old")
	err := writeFile(t.Context(), b.name("out.npy"), func(w io.Writer) error {
		must(w.Write(make([]byte, 3<<20)))
		return broken
	})
	if got := b.objects["out.npy"]; !errors.Is(err, broken) || string(got) != "old" {
		t.Errorf("got %v, and an object of %d bytes", err, len(got))
	}
}

// The server speaks just enough of S3's protocol for an upload in parts.
func TestAnAbandonedUploadToS3IsAborted(t *testing.T) {
	var mu sync.Mutex
	var steps []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // A cancelled part may be cut.
		mu.Lock()
		defer mu.Unlock()
		switch {
		case r.URL.Query().Has("uploads"):
			steps = append(steps, "begin "+r.URL.Path)
			fmt.Fprint(w, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>")
		case r.Method == http.MethodPost:
			steps = append(steps, "finish")
			fmt.Fprint(w, "<CompleteMultipartUploadResult></CompleteMultipartUploadResult>")
		case r.Method == http.MethodDelete:
			steps = append(steps, "abort")
			w.WriteHeader(http.StatusNoContent)
		}
	}))
	defer server.Close()
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": server.URL, "AWS_REGION": "test", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "", "AWS_CONFIG_FILE": t.TempDir() + "/none",
	} {
		t.Setenv(name, value)
	}

	ctx, cancel := context.WithCancel(t.Context())
	tries := 0
	fill := func(w io.Writer) error {
		_, err := w.Write(make([]byte, 11<<20))
		switch tries++; tries {
		case 1:
			return errRefused
		case 3:
			cancel()
			for err == nil {
				_, err = w.Write(make([]byte, 1<<10))
			}
		}
		return err
	}
	if err := writeFile(ctx, "s3://bucket/run#1.npy", fill); err != nil {
		t.Error(err)
	}
	if writeFile(ctx, "s3://bucket/run#1.npy", fill) == nil {
		t.Error("a cancelled upload succeeded")
	}
	const begin = "begin /bucket/run#1.npy"
	if want := []string{begin, "abort", begin, "finish", begin, "abort"}; !slices.Equal(steps, want) {
		t.Errorf("the server saw %q, want %q", steps, want)
	}
}
