package proxy

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"retrylint/provider"
	"retrylint/proxy/mockapi"
	"retrylint/timeline"
)

// reply answers the request ourselves.
func (t *transaction) reply(reply mockapi.Reply) {
	t.record.upload.drain(t.w)
	header, trailer := t.w.Header(), http.Header{}
	for name, values := range reply.Header {
		if field, isTrailer := strings.CutPrefix(name, http.TrailerPrefix); isTrailer {
			trailer[field] = values
		}
		header[name] = values
	}
	header.Del("Transfer-Encoding")
	switch {
	case len(trailer) > 0 || provider.IsGRPC(&t.record.Request):
		header.Del("Content-Length")
	case t.r.Method != http.MethodHead || len(reply.Body) > 0: // A recorded HEAD has its own length.
		header.Set("Content-Length", strconv.Itoa(len(reply.Body)))
	}
	if header.Get("Date") == "" {
		header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	}
	if origin := t.r.Header.Get("Origin"); origin != "" {
		t.showToPage(origin)
	}

	var body timeline.BodyRecorder
	plan := t.sendHead(reply.Status, header)
	body.Start(plan, header.Get("Content-Encoding"))
	if t.r.Method != http.MethodHead {
		_, _ = body.Write(reply.Body)
	}
	t.record.Response.Body, t.record.Response.Trailer = body.Finish(), convertHeader(trailer)
	if plan.Stream {
		t.record.endStream(timeline.EndedByServer)
	}
	t.record.deliver()

	t.w.WriteHeader(reply.Status)
	_, _ = t.w.Write(reply.Body)
}

// showToPage lets a browser's script read a reply and its hints.
func (t *transaction) showToPage(origin string) {
	header := t.w.Header()
	exposed := slices.AppendSeq(slices.Collect(maps.Keys(header)), maps.Keys(t.decision.Header))
	slices.Sort(exposed)
	header.Set("Access-Control-Expose-Headers", strings.Join(exposed, ", "))
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Allow-Credentials", "true")
}
