package schedule

import (
	"slices"
	"sync"
)

// A queue hands out the nodes of a block, cut to the size that each worker asks
// for. It goes depth first, so that successive tiles share items in cache.
type queue struct {
	workers int
	cost    func(node) float64

	mu      sync.Mutex
	changed sync.Cond
	stack   []node
	left    float64 // the cost of the stack
	busy    int     // nodes taken, parts of which may yet come back
	closed  bool
}

func newQueue(pending []node, workers int, cost func(node) float64) *queue {
	q := &queue{workers: workers, cost: cost}
	q.changed.L = &q.mu
	q.push(pending)
	return q
}

func (q *queue) push(nodes []node) {
	for _, n := range slices.Backward(nodes) {
		q.stack = append(q.stack, n)
		q.left += q.cost(n)
	}
}

// take returns a node that costs at most budget or is one pair, or false when
// the work has ended. Each must be followed by release or close.
func (q *queue) take(budget float64) (node, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.stack) == 0 && q.busy > 0 && !q.closed {
		q.changed.Wait()
	}
	if len(q.stack) == 0 || q.closed {
		return node{}, false
	}
	if q.workers > 1 {
		// Tiles shrink towards the end, so that the workers finish together.
		budget = min(budget, max(q.left/float64(2*q.workers), budget/200))
	}
	entries := int64(min(tileEntries, bufferEntries/q.workers))
	for {
		n := q.stack[len(q.stack)-1]
		q.stack = q.stack[:len(q.stack)-1]
		q.left -= q.cost(n)
		if n.pairs() <= 1 || q.cost(n) <= budget && n.area() <= entries {
			q.busy++
			return n, true
		}
		q.push(n.split())
	}
}

// release ends the work on a node, of which rest is still to do.
func (q *queue) release(rest []node) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.push(rest)
	q.busy--
	q.changed.Broadcast()
}

// close ends the work of every worker.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Broadcast()
}
