package listing

import (
	"cmp"
	"container/heap"

	"retrylint/timeline"
)

// An entry is an exchange with its place in a queue. Order breaks ties.
type entry struct {
	at       timeline.Instant
	order    int
	exchange *timeline.Exchange
}

func compareEntries(a, b entry) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order))
}

// A queue is a heap with the earliest entry on top.
type queue []entry

func (q *queue) push(e entry) { heap.Push(q, e) }
func (q *queue) pop() entry   { return heap.Pop(q).(entry) }

func (q queue) hasBefore(at timeline.Instant) bool { return len(q) > 0 && q[0].at < at }

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return compareEntries(q[i], q[j]) < 0 }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(e any)        { *q = append(*q, e.(entry)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	top := (*q)[last]
	(*q)[last], *q = entry{}, (*q)[:last]
	return top
}
