package main

import (
	"context"
	"io"
	"sync"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/s3/manager" //nolint:staticcheck // the uploader that Beam itself links
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

var s3Client = sync.OnceValues(func() (*s3.Client, error) {
	settings, err := config.LoadDefaultConfig(context.Background())
	return s3.NewFromConfig(settings), err
})

// uploadToS3 stands in for Beam's writer, which can finish an upload but not abort
// one, and S3 charges for the parts of an abandoned upload for ever. The uploader
// aborts when its input fails, provided that its own context still lives.
func uploadToS3(ctx context.Context, name string, fill func(io.Writer) error) error {
	client, err := s3Client()
	if err != nil {
		return err
	}
	r, w := io.Pipe()
	defer context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })()
	var filling sync.WaitGroup
	filling.Go(func() { w.CloseWithError(fill(w)) })
	bucket, key := splitName(name)
	_, err = manager.NewUploader(client).Upload(context.WithoutCancel(ctx), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: r}) //nolint:staticcheck // as above
	r.CloseWithError(err)
	filling.Wait()
	return err
}
