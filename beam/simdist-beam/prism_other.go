//go:build !linux

package main

import (
	"context"
	"errors"
)

func rerunAlone(context.Context) error { return errors.New("only Linux has network namespaces") }

func raiseLoopback() error { return nil }
