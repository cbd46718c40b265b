// Package par spreads numbered tasks over a bounded number of goroutines.
//
// Tasks are handed out in order, and the caller is one of the workers. Which
// worker runs a task is left to chance, so results must depend on the task's
// number alone.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxThreads is beyond any machine, and keeps arithmetic on a limit in range.
const maxThreads = 1 << 12

// Limit returns the number of threads that a caller's limit stands for: 0 or
// less means GOMAXPROCS.
func Limit(threads int) int {
	if threads <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return min(threads, maxThreads)
}

// Workers returns how many goroutines share the given number of tasks under a
// limit on threads, where a limit of 0 or less means GOMAXPROCS.
func Workers(threads, tasks int) int {
	if tasks <= 1 {
		return 1
	}
	return min(Limit(threads), tasks)
}

// Split divides a limit on threads between tasks and the inside of each, so that
// a few long tasks keep all the cores busy too. From four tasks a thread on, the
// last task of each idles the others for less than a nested division would.
func Split(threads, tasks int) (outer, inner int) {
	threads = Limit(threads)
	if tasks/4 < threads {
		return 1, threads
	}
	return threads, 1
}

// A Job is a set of tasks. The worker number, below [Workers], lets each
// goroutine keep scratch memory of its own.
type Job interface {
	Do(worker, task int)
}

// Run does the tasks 0 to tasks-1 and waits for them. It allocates nothing in
// steady use. A panic in a task is raised again in the caller.
func Run(threads, tasks int, job Job) {
	workers := Workers(threads, tasks)
	if workers == 1 {
		for task := range tasks {
			job.Do(0, task)
		}
		return
	}
	c := crews.Get().(*crew)
	c.job, c.tasks = job, int64(tasks)
	c.next.Store(0)
	c.hired.Store(0)
	c.done.Add(workers)
	for range workers - 1 {
		go c.start()
	}
	c.work()
	c.done.Wait()
	if p := c.panicked.Load(); p != nil {
		panic(*p)
	}
	c.job = nil
	crews.Put(c)
}

// A crew is the shared state of one call of Run.
type crew struct {
	job         Job
	tasks       int64
	next, hired atomic.Int64
	done        sync.WaitGroup
	panicked    atomic.Pointer[any]
	start       func() // work, bound once: go c.work() would allocate
}

var crews = sync.Pool{New: func() any {
	c := new(crew)
	c.start = c.work
	return c
}}

func (c *crew) work() {
	defer func() {
		if p := recover(); p != nil {
			value := p
			c.panicked.CompareAndSwap(nil, &value)
			c.next.Store(c.tasks)
		}
		c.done.Done()
	}()
	worker := int(c.hired.Add(1) - 1)
	for task := c.next.Add(1) - 1; task < c.tasks; task = c.next.Add(1) - 1 {
		c.job.Do(worker, int(task))
	}
}

// For is Run for tasks that can fail or be cancelled. It returns the error of
// the lowest task that failed, and so the same one at any number of threads.
func For(ctx context.Context, threads, tasks int, do func(worker, task int) error) error {
	job := &fallible{ctx: ctx, do: do}
	job.failed.Store(int64(tasks))
	Run(threads, tasks, job)
	return job.err
}

type fallible struct {
	ctx    context.Context
	do     func(worker, task int) error
	failed atomic.Int64 // the lowest task that failed
	mu     sync.Mutex
	err    error
}

func (f *fallible) Do(worker, task int) {
	if int64(task) > f.failed.Load() {
		return
	}
	err := f.ctx.Err()
	if err == nil {
		err = f.do(worker, task)
	}
	if err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if int64(task) < f.failed.Load() {
		f.failed.Store(int64(task))
		f.err = err
	}
}
