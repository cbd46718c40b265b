package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
)

// startProfiles starts what --cpuprofile and --memprofile ask for. The function
// that it returns writes the files.
func (a *program) startProfiles() (finish func(context.Context) error, err error) {
	if err := a.session.Reserve(a.cpuProfile, a.memProfile); err != nil {
		return nil, err
	}
	var samples bytes.Buffer
	if a.cpuProfile != "" {
		if err := pprof.StartCPUProfile(&samples); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) error {
		var cpu, memory error
		if a.cpuProfile != "" {
			pprof.StopCPUProfile()
			cpu = a.session.Write(ctx, a.cpuProfile, func(w io.Writer) error {
				_, err := samples.WriteTo(w)
				return err
			})
		}
		if a.memProfile != "" {
			runtime.GC() // The profile is as of the last collection.
			memory = a.session.Write(ctx, a.memProfile, func(w io.Writer) error { return pprof.Lookup("allocs").WriteTo(w, 0) })
		}
		return errors.Join(cpu, memory)
	}, nil
}
