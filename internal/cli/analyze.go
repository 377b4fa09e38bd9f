package cli

import (
	"errors"
	"strings"
	"time"

	"retrylint/analyze"
	"retrylint/internal/input"
	"retrylint/timeline"

	"github.com/spf13/cobra"
)

func newAnalyzeCommand() *cobra.Command {
	var lint lintFlags
	var captures captureFlags
	cmd := &cobra.Command{
		Use:   "analyze FILE...",
		Short: "Lint HAR files and packet captures",
		Long: `Lint HAR, pcap and pcapng files, gzipped or not, Playwright traces, or all of
them in a directory.
Each capture is judged by itself; the pieces of tcpdump -C or -G are one capture.
"-" is standard input; findings on a live pipe show as they happen, and Ctrl-C
gives the full report.`,
		Example: `  retrylint analyze capture.har
  retrylint analyze --keylog keys.log capture.pcap
  retrylint analyze --output sarif=retrylint.sarif captures/
  tcpdump -B 65536 -U -w - | retrylint analyze -`,
		RunE: func(cmd *cobra.Command, args []string) error { return analyzeCaptures(cmd, args, &lint, &captures) },
	}
	lint.register(cmd)
	captures.register(cmd)
	return cmd
}

func analyzeCaptures(cmd *cobra.Command, args []string, lint *lintFlags, captures *captureFlags) error {
	if err := lint.load(); err != nil {
		return err
	}
	names, err := captureNames(cmd, args)
	if err != nil {
		return err
	}
	if err := lint.checkFiles(captures.files(names)); err != nil {
		return err
	}
	reader, done, err := captures.newReader(cmd, names, lint.dialects)
	if err != nil {
		return err
	}
	var total analyze.Total
	defer lint.sample()()
	announce, announced := lint.announcer(cmd)
	damage := reader.Read(names, func(name string, inOrder bool) input.Capture {
		return newAnalysis(lint.newAnalyzer(), inOrder, announce, func(result *analyze.Result) { total.Add(name, result) })
	})
	done()
	announced()
	var unread string
	if damage != nil {
		unread = strings.ReplaceAll(damage.Error(), "\n", "; ")
	}
	r, err := lint.filter(total.Result(), unread, "")
	if err != nil {
		return err
	}
	r.Inputs = names
	// With nothing read, a table would only bury the reason.
	if damage != nil && r.Result.Summary.Exchanges == 0 && lint.format == "table" && len(lint.outputs) == 0 {
		return damage
	}
	if err := errors.Join(damage, lint.publish(cmd, r)); err != nil {
		return err
	}
	return verdict(r)
}

// An analysis judges one capture by itself, so that none bears on another.
type analysis struct {
	feed
	analyzer *analyze.Analyzer
	announce func([]analyze.Finding)
	finish   func(*analyze.Result)
}

// A feed holds exchanges on their way to an analyzer.
type feed interface {
	timeline.Sink
	Release()
}

func newAnalysis(analyzer *analyze.Analyzer, inOrder bool, announce func([]analyze.Finding), finish func(*analyze.Result)) *analysis {
	if inOrder {
		return &analysis{analyze.NewPipeline(analyzer), analyzer, announce, finish}
	}
	return &analysis{analyze.NewBacklog(analyzer), analyzer, announce, finish}
}

func (a *analysis) Exchange(exchange *timeline.Exchange) {
	a.feed.Exchange(exchange)
	exchange.Recycle()
}

// Quiet lets the wall clock stand in for the capture's, so that findings do not wait for a packet.
func (a *analysis) Quiet(quiet time.Duration) {
	a.Release()
	a.announce(a.analyzer.Provisional(a.analyzer.Now().Add(quiet)))
}

func (a *analysis) End() {
	a.Release()
	a.finish(a.analyzer.Finish())
}
