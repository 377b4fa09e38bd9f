package har

import "retrylint/timeline"

const (
	// batchBytes is roughly how much crosses to the sink's goroutine at once. It is
	// small so that the sink has work before a small file ends.
	batchBytes, batchesAhead = 32 << 10, 16
	// maxUndecided bounds what is held back while the exporter is unknown.
	// Past it, each entry's own shape has to tell.
	maxUndecided = 8 << 20
	// itemBytes is about the size of an exchange without its heads and bodies.
	itemBytes = 1 << 10
)

// An item is an exchange that still lacks its times, or else a note.
type item struct {
	exchange *timeline.Exchange
	timing   timing
	note     *timeline.Note
}

// An outbox carries what was read to the sink. The meaning of timings depends
// on the exporter, so it holds entries back until the log has named its creator.
type outbox struct {
	batches chan []item
	items   []item
	size    int

	exporter exporter
	decided  bool
}

func newOutbox() *outbox { return &outbox{batches: make(chan []item, batchesAhead)} }

func (o *outbox) setExporter(by exporter) { o.exporter, o.decided = by, true }

func (o *outbox) addExchange(e *timeline.Exchange, t timing, headBytes int) {
	o.add(item{exchange: e, timing: t}, headBytes+len(e.Request.Body.Data)+len(e.Response.Body.Data)+len(e.Saved))
}

func (o *outbox) addNote(note timeline.Note) { o.add(item{note: &note}, 0) }

func (o *outbox) add(it item, size int) {
	o.items = append(o.items, it)
	o.size += itemBytes + size
	if o.decided && o.size >= batchBytes || o.size >= maxUndecided {
		o.decided = true
		o.flush()
	}
}

func (o *outbox) flush() {
	for i := range o.items {
		if it := &o.items[i]; it.exchange != nil {
			it.timing.apply(it.exchange, o.exporter)
		}
	}
	o.batches <- o.items
	o.items, o.size = make([]item, 0, min(len(o.items), batchBytes/itemBytes)), 0
}

// endLog sends what is left. Another log may follow, from another exporter.
func (o *outbox) endLog() {
	o.flush()
	o.exporter, o.decided = unnamed, false
}

func (o *outbox) close() { close(o.batches) }

// deliver feeds the sink until the outbox is closed.
func (o *outbox) deliver(sink timeline.Sink) {
	for batch := range o.batches {
		for i := range batch {
			if it := &batch[i]; it.exchange != nil {
				sink.Exchange(it.exchange)
			} else {
				sink.Note(*it.note)
			}
		}
	}
}
