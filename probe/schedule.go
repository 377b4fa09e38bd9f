package probe

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"retrylint/probe/trial"
	"retrylint/proxy/fault"
)

// tryAll fills in the rows, Jobs at a time.
func (q *inquiry) tryAll(rows []*row) error {
	jobs := max(q.Jobs, 1)
	// A long wait is watched for as long as the others call for, so alone it goes
	// last. Beside them it goes first, as it takes the longest.
	order := slices.Clone(rows)
	if i := slices.IndexFunc(order, func(w *row) bool { return w.scenario.Name == fault.LongWait }); i >= 0 {
		long := order[i]
		if order = append(slices.Delete(order, i, i+1), long); jobs > 1 {
			order = append([]*row{long}, order[:len(order)-1]...)
		}
	}
	var group sync.WaitGroup
	slots, failures := make(chan struct{}, jobs), make([]error, len(order))
	for i, w := range order {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			failures[i] = q.fill(w, jobs == 1)
		})
	}
	group.Wait()
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	return q.reconsider(order, jobs > 1)
}

func (q *inquiry) fill(w *row, alone bool) error {
	tried, err := q.try(w.scenario, alone)
	if err != nil {
		q.stop(&halt{})
		return err
	}
	if *w = *tried; w.idle != "not run" {
		s := q.score(w)
		q.announce(s.Name, string(s.Result), s.Behaviour)
	}
	return nil
}

// reconsider runs alone the rows that a run beside them may have spoilt, and
// those that were given up on sooner than the client has since been seen to wait.
func (q *inquiry) reconsider(rows []*row, sideBySide bool) error {
	for _, w := range rows {
		hasty := slices.ContainsFunc(w.verdicts, func(v verdict) bool {
			return !v.seen && v.watched > 0 && v.watched < q.longestPause+time.Second
		}) && !slices.ContainsFunc(w.runs, func(r *run) bool { return r.outcome.Stop != trial.Quiet && !r.ended() })
		suspect := sideBySide && w.suspect
		if !hasty && !suspect || q.halted() {
			continue
		}
		if err := q.fill(w, true); err != nil {
			return err
		}
		// What happens alone too is the command's own doing, in the other rows as well.
		if suspect && w.suspect {
			sideBySide = false
		} else if suspect {
			q.clashed = true
		}
	}
	return nil
}
