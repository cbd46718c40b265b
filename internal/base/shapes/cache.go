// Package shapes keeps what has been prepared for items of recent shapes.
package shapes

import (
	"slices"
	"sync"
	"sync/atomic"
)

// capacity bounds the memory that a long-lived metric can gather.
const capacity = 16

// A Cache holds a value for each of the latest shapes. It is safe for
// concurrent use. A hit takes no lock, and a caller waits only for its own shape.
type Cache[V any] struct {
	// Make prepares the value for a shape, which it may keep.
	Make func(shape []int, channels int) (V, error)

	entries atomic.Pointer[[]entry[V]]
	adding  sync.Mutex
}

type entry[V any] struct {
	shape    []int
	channels int
	value    func() (V, error) // calls Make the first time
}

// Get returns what Make gives for the shape.
func (c *Cache[V]) Get(shape []int, channels int) (V, error) {
	e := c.find(shape, channels)
	if e == nil {
		e = c.add(shape, channels)
	}
	return e.value()
}

func (c *Cache[V]) list() []entry[V] {
	if entries := c.entries.Load(); entries != nil {
		return *entries
	}
	return nil
}

func (c *Cache[V]) find(shape []int, channels int) *entry[V] {
	entries := c.list()
	for i := range entries {
		if e := &entries[i]; e.channels == channels && slices.Equal(e.shape, shape) {
			return e
		}
	}
	return nil
}

func (c *Cache[V]) add(shape []int, channels int) *entry[V] {
	c.adding.Lock()
	defer c.adding.Unlock()
	if e := c.find(shape, channels); e != nil {
		return e
	}
	kept := slices.Clone(shape)
	e := entry[V]{kept, channels, sync.OnceValues(func() (V, error) { return c.Make(kept, channels) })}
	old := c.list()
	entries := append([]entry[V]{e}, old[:min(len(old), capacity-1)]...)
	c.entries.Store(&entries)
	return &entries[0]
}
