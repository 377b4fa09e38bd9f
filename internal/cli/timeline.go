package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"retrylint/analyze"
	"retrylint/analyze/attempt"
	"retrylint/har"
	"retrylint/internal/input"
	"retrylint/internal/listing"
	"retrylint/report"
	"retrylint/timeline"
)

var timelineFormats = []string{"table", "jsonl", "har"}

type timelineFlags struct {
	settingsFlags
	captures     captureFlags
	format       string
	onlyFindings bool
}

func newTimelineCommand() *cobra.Command {
	var flags timelineFlags
	cmd := &cobra.Command{
		Use:   "timeline FILE...",
		Short: "List the exchanges in captures, or save them as a HAR to share",
		Long: `List every HTTP request in the captures, in order of sending. The HAR format
holds no credential or body, and lints to the same findings.`,
		Example: `  retrylint timeline capture.pcap
  retrylint timeline --format har --only-findings capture.pcap > bug-report.har`,
		RunE: flags.run,
	}
	flags.register(cmd)
	flags.captures.register(cmd)
	cmd.Flags().StringVar(&flags.format, "format", "table", "`FORMAT` of the list: "+strings.Join(timelineFormats, ", "))
	cmd.Flags().BoolVar(&flags.onlyFindings, "only-findings", false, "keep just the calls at fault")
	completeFrom(cmd, "format", timelineFormats...)
	return cmd
}

func (f *timelineFlags) run(cmd *cobra.Command, args []string) error {
	if err := errors.Join(checkChoice("--format", f.format, timelineFormats), f.load()); err != nil {
		return err
	}
	names, err := captureNames(cmd, args)
	if err != nil {
		return err
	}
	list, err := f.newListing(cmd, len(names))
	if err != nil {
		return err
	}
	reader, done, err := f.captures.newReader(cmd, names, f.dialects)
	if err != nil {
		return err
	}
	if list.Streams && terminalWidth(cmd.OutOrStdout()) > 0 {
		reader.Progress = nil // the list itself shows progress
	}
	if err := f.read(reader, names, list, done); err != nil {
		return err
	}
	for _, spot := range list.Coverage.BlindSpots() {
		fmt.Fprintln(cmd.ErrOrStderr(), "not listed:", spot.Message())
	}
	if list.Taken() == 0 {
		const nothing = "No HTTP exchange could be read. For what to do next, run retrylint analyze on the same input."
		fmt.Fprintln(cmd.ErrOrStderr(), strings.Join(append(f.scopeNotices(), nothing), "\n"))
		return exitUnchecked
	}
	if list.Written() == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "No call is at fault, so none is listed.")
	}
	return nil
}

func (f *timelineFlags) newListing(cmd *cobra.Command, inputs int) (list *listing.Listing, err error) {
	list = &listing.Listing{InScope: f.settings.InScope, Streams: inputs == 1 && !f.onlyFindings}
	if f.format == "har" || f.onlyFindings {
		list.Sanitiser = attempt.NewSanitiser(f.dialects, f.settings.Options)
	}
	if stdout := cmd.OutOrStdout(); f.format == "har" {
		list.Writer, list.Connects = har.NewWriter(report.InertJSON(stdout), currentVersion()), true
	} else {
		list.Writer, err = report.NewTimeline(stdout, f.format, styleFor(stdout))
	}
	return list, err
}

// read fills the listing and closes it.
func (f *timelineFlags) read(reader *input.Reader, names []string, list *listing.Listing, done func()) error {
	var sink timeline.Sink = list
	var choose func(listing.Exchanges) listing.Exchanges
	if f.onlyFindings {
		selection := &listing.Selection{Listing: list, Analyzer: f.newAnalyzer(), Sift: func(result *analyze.Result) { f.config.Apply(result) }}
		sink, choose = selection, selection.Choose
	}
	var captures uint64
	damage := reader.Read(names, func(string, bool) input.Capture {
		captures++
		return listedCapture{sink, list.Sanitiser, captures}
	})
	done()
	return errors.Join(damage, list.Close(choose))
}

// A listedCapture shares a list with others, but none of its callers.
type listedCapture struct {
	timeline.Sink
	sanitiser *attempt.Sanitiser
	number    uint64
}

func (c listedCapture) Exchange(exchange *timeline.Exchange) {
	if c.sanitiser != nil {
		c.sanitiser.Capture = c.number
	}
	c.Sink.Exchange(exchange)
}

func (listedCapture) Quiet(time.Duration) {}
func (listedCapture) End()                {}
