package listing

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"

	"retrylint/internal/output"
	"retrylint/timeline"
)

// A spool keeps runs of exchanges in a temporary file that only its owner can read.
type spool struct {
	file *os.File
	// ends are the offsets at which the runs end.
	ends []int64
}

func (s *spool) add(run Exchanges) (err error) {
	if s.file == nil {
		if s.file, err = output.CreateScratch("retrylint-timeline"); err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(s.file, 64<<10)
	encoder := gob.NewEncoder(out)
	for exchange := range run {
		if err := encoder.Encode(recordOf(exchange)); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.ends = append(s.ends, end)
	return err
}

// runs reads the runs back. One that cannot be read ends with a call of fail.
func (s *spool) runs(fail func(error)) []Exchanges {
	runs := make([]Exchanges, len(s.ends))
	for i, end := range s.ends {
		var start int64
		if i > 0 {
			start = s.ends[i-1]
		}
		runs[i] = func(yield func(*timeline.Exchange) bool) {
			decoder := gob.NewDecoder(io.NewSectionReader(s.file, start, end-start))
			for more := true; more; {
				var r record
				err := decoder.Decode(&r)
				if !errors.Is(err, io.EOF) {
					fail(err)
				}
				more = err == nil && yield(r.exchange())
			}
		}
	}
	return runs
}

func (s *spool) close() { output.RemoveScratch(s.file) }

// A record is what is left of an exchange once it is stripped or sanitised.
type record struct {
	Method, Scheme, Host, Target     string
	RequestHeader, ResponseHeader    []string
	Status                           int
	Outcome                          timeline.Outcome
	Protocol                         timeline.Protocol
	Connection                       uint64
	Issued, Sent, Received, Finished timeline.Instant
	Origin                           timeline.Origin
	Saved                            []byte
}

func recordOf(e *timeline.Exchange) *record {
	return &record{
		e.Request.Method, e.Request.Scheme, e.Request.Host, e.Request.Target,
		namesAndValues(e.Request.Header), namesAndValues(e.Response.Header),
		e.Response.Status, e.Outcome, e.Protocol, e.Connection,
		e.Issued, e.Sent, e.Received, e.Finished, e.Origin, e.Saved,
	}
}

func (r *record) exchange() *timeline.Exchange {
	return &timeline.Exchange{
		Request: timeline.Request{
			Method: r.Method, Scheme: r.Scheme, Host: r.Host, Target: r.Target, Header: timeline.NewHeader(r.RequestHeader...),
		},
		Response: timeline.Response{Status: r.Status, Header: timeline.NewHeader(r.ResponseHeader...)},
		Outcome:  r.Outcome, Protocol: r.Protocol, Connection: r.Connection,
		Issued: r.Issued, Sent: r.Sent, Received: r.Received, Finished: r.Finished, Origin: r.Origin, Saved: r.Saved,
	}
}

func namesAndValues(header timeline.Header) (list []string) {
	for name, value := range header.All() {
		list = append(list, name, value)
	}
	return list
}
