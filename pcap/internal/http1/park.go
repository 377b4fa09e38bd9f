package http1

import (
	"encoding/binary"
	"strings"

	"retrylint/timeline"
)

const (
	// crowd is how many requests wait for their answers before further ones are parked.
	crowd = 1 << 10
	// maxPhrases bounds the texts that parked requests share, and maxPhrase each of them.
	maxPhrases, maxPhrase = 1 << 11, 4 << 10
)

// A parking packs the requests that wait in a crowd. Most of each is what the
// others say too, so that part is held once.
type parking struct {
	// waiting counts the requests with no answer yet, and parked those that are packed.
	waiting, parked int
	phrases         []string
	numbers         map[string]int
	scratch         []byte
}

// park returns the packed request, or "" if it is to stay as it is.
func (p *parking) park(request *timeline.Request) string {
	body := &request.Body
	if whole := !body.Cut && !body.Missing && body.Size == int64(len(body.Data)); p.waiting <= crowd || !whole {
		return ""
	}
	p.parked++
	p.scratch = p.scratch[:0]
	for _, text := range textsOf(request) {
		p.write(*text)
	}
	p.write(string(body.Data))
	for name, value := range request.Header.All() {
		p.write(name)
		p.write(value)
	}
	return string(p.scratch)
}

// restore undoes park.
func (p *parking) restore(packed string, request *timeline.Request, fields *timeline.HeaderBuilder) {
	for _, text := range textsOf(request) {
		*text = p.read(&packed)
	}
	if body := p.read(&packed); body != "" {
		request.Body = timeline.Body{Data: []byte(body), Size: int64(len(body))}
	}
	for packed != "" {
		fields.AddString(p.read(&packed), p.read(&packed))
	}
	request.Header = fields.Build()
	if p.parked--; p.parked == 0 {
		*p = parking{waiting: p.waiting}
	}
}

func textsOf(r *timeline.Request) [5]*string {
	return [...]*string{&r.Method, &r.Scheme, &r.Host, &r.Target, &r.UserInfo}
}

// write adds a text as its length and bytes, or a phrase as its number below zero.
func (p *parking) write(text string) {
	number, known := p.numbers[text]
	if !known && len(p.phrases) < maxPhrases && len(text) <= maxPhrase {
		if p.numbers == nil {
			p.numbers = map[string]int{}
		}
		phrase := strings.Clone(text)
		number, known = len(p.phrases), true
		p.phrases, p.numbers[phrase] = append(p.phrases, phrase), number
	}
	if known {
		p.scratch = binary.AppendVarint(p.scratch, int64(^number))
	} else {
		p.scratch = append(binary.AppendVarint(p.scratch, int64(len(text))), text...)
	}
}

// read takes the first text off a packed request.
func (p *parking) read(packed *string) (text string) {
	n, size := binary.Varint([]byte((*packed)[:min(len(*packed), binary.MaxVarintLen64)]))
	if *packed = (*packed)[size:]; n < 0 {
		return p.phrases[^n]
	}
	text, *packed = (*packed)[:n], (*packed)[n:]
	return text
}
