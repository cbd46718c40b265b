package engine

import "context"

// A Scanner is a [Batch] of queries that finds the nearest items without
// computing every distance.
type Scanner interface {
	// Scan offers to found each item in part that may lie within its limit, in any
	// order and on the calling goroutine. items is a batch from the same metric.
	Scan(ctx context.Context, query int, items Batch, part Span, found Collector) error
}

// A Collector keeps the nearest items of one query.
type Collector interface {
	// Limit returns the distance beyond which an item is of no use. It never rises.
	Limit() float64
	Offer(index int, distance float64)
}
