package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
)

const (
	// confinedVariable is set for the copy of the program in the namespace.
	confinedVariable = "SIMDIST_BEAM_CONFINED"
	otherRunners     = "leave --runner out, or name a job server with --endpoint"
)

// errKilled is the end of a copy that was interrupted, or ran out of memory.
var errKilled = errors.New("the job was stopped")

// confine returns nil only where the network is loopback alone. The built-in
// Prism runner listens on every interface and runs the jobs of anyone, so
// elsewhere the program runs again in a new network namespace, and exits as that
// copy does.
func confine(ctx context.Context) error {
	err := enterNamespace(ctx)
	if err == nil || errors.Is(err, errKilled) {
		return err
	}
	return fmt.Errorf("the built-in Prism runner would listen on every interface, and cannot be confined here (%w): %s", err, otherRunners)
}

func enterNamespace(ctx context.Context) error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	isCopy := os.Getenv(confinedVariable) != ""
	for _, i := range interfaces {
		// An interface that is down may come up, unless it is one of the idle
		// tunnels that some kernels put in each new namespace.
		switch {
		case i.Flags&net.FlagLoopback != 0 || isCopy && i.Flags&net.FlagUp == 0:
		case isCopy:
			return fmt.Errorf("%s is set, but %s is up", confinedVariable, i.Name)
		default:
			return rerunAlone(ctx)
		}
	}
	if err := raiseLoopback(); err != nil { // AppArmor denies it on Ubuntu 24.04.
		return fmt.Errorf("switching loopback on: %w", err)
	}
	return nil
}
