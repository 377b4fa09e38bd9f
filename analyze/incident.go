package analyze

import "retrylint/analyze/link"

// An incident is a linked incident whose calls have the context that rules need.
type incident struct {
	*link.Incident
	// readings are the linker's, the likeliest first, and then the firm one if any.
	readings [][]*Call
}

// prepare gives the incidents their context, and adds to honoured.
func (a *Analyzer) prepare(linked []*link.Incident, honoured honouredHints) []incident {
	incidents := make([]incident, len(linked))
	var sure []*Call
	for i, in := range linked {
		incidents[i].Incident = in
		for _, reading := range in.Readings {
			incidents[i].readings = append(incidents[i].readings, a.inContext(reading, in.CutShort))
		}
		if in.Firm != nil {
			incidents[i].readings = append(incidents[i].readings, a.inContext(in.Firm, in.CutShort))
		}
		if !in.Ambiguous {
			sure = append(sure, incidents[i].readings[0]...)
		}
	}
	for _, call := range sure {
		honoured.observe(call)
	}
	for _, call := range sure {
		call.Honoured = honoured[call.First.CallerAtHost()]
	}
	gatherConcurrent(sure)
	return incidents
}

func (a *Analyzer) inContext(reading []*link.Call, cutShort bool) []*Call {
	calls := make([]*Call, len(reading))
	for i, linked := range reading {
		linked.Poll = linked.Poll || a.loops.ExplainsPace(linked)
		tuning := a.tuning(linked.First)
		calls[i] = &Call{
			Call: linked, Thresholds: tuning.Thresholds, levels: tuning.Levels,
			CaptureUntil: a.now, ClientUntil: a.limits.lastSent(linked.First),
		}
		if cutShort {
			// It is judged as if the capture ended here, but not accused of losing a batch's item.
			calls[i].ClientUntil = linked.Last().Sent
		}
		calls[i].gaps = a.gaps.within(calls[i])
	}
	return calls
}
