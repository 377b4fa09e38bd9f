package link

// A progress is how an arrival came about under a hypothesis, and its call so far.
type progress struct {
	// linked says that it follows parent, for a motive. share is how much of its
	// chance to come just then was owed to that parent.
	linked bool
	motive motive
	parent int
	share  float64

	// depth counts the call's earlier attempts, and sinceLongest its waits since
	// the longest.
	depth, sinceLongest      int
	began, lastWait, longest float64
}

// row is where a motive is tallied. A poll goes on whatever the answer was.
func (p *progress) row(m motive) int {
	if m == polls {
		return 0
	}
	return min(p.depth, depths-1)
}

// after returns the progress of the call's next attempt.
func (p progress) after(wait float64) progress {
	p.depth, p.lastWait, p.sinceLongest = p.depth+1, wait, p.sinceLongest+1
	if wait > p.longest*sameWait {
		p.sinceLongest = 0
	}
	p.longest = max(p.longest, wait)
	return p
}
