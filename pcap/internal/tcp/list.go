package tcp

// A flowList links flows through their own fields, so that keeping 100,000
// of them in order costs no memory beside them.
type flowList struct {
	oldest, newest *flow
	length         int
}

func (l *flowList) push(f *flow) {
	f.older, f.newer = l.newest, nil
	if l.newest != nil {
		l.newest.newer = f
	} else {
		l.oldest = f
	}
	l.newest = f
	l.length++
}

func (l *flowList) remove(f *flow) {
	if f.older != nil {
		f.older.newer = f.newer
	} else {
		l.oldest = f.newer
	}
	if f.newer != nil {
		f.newer.older = f.older
	} else {
		l.newest = f.older
	}
	f.older, f.newer = nil, nil
	l.length--
}

func (l *flowList) moveToNewest(f *flow) {
	if l.newest != f {
		l.remove(f)
		l.push(f)
	}
}
