package cli

import (
	"fmt"
	"io"

	"retrylint/internal/output"
	"retrylint/proxy/replay"
	"retrylint/report"
)

// loadRecordings prepares for --replay and --record.
func (f *proxyFlags) loadRecordings() (err error) {
	if f.record != "" {
		f.options.Record = replay.New(f.dialects, f.settings.Options)
	}
	if f.replay != "" {
		f.options.Offline = true
		f.options.Replay, err = replay.Load(f.replay, f.dialects, f.settings.Options)
	}
	return err
}

// saveRecording writes the file of --record, and says so in the report. An earlier
// recording is not lost to a run that got no answer.
func (f *proxyFlags) saveRecording(r *report.Report) error {
	recording := f.options.Record
	if recording == nil {
		return nil
	}
	if recording.Len() == 0 {
		r.Notices = append(r.Notices, "The recording was not written, since no request got an answer.")
		return nil
	}
	if err := output.WritePrivate(f.record, func(w io.Writer) error { return recording.Save(report.InertJSON(w), currentVersion()) }); err != nil {
		return err
	}
	notice := "Wrote the recording " + f.record + ". It holds the API's answers, without credentials."
	if omitted := recording.Omitted(); omitted > 0 {
		notice += fmt.Sprintf(" Answers too large to keep: %d.", omitted)
	}
	r.Notices = append(r.Notices, notice)
	return nil
}
