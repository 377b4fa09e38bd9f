package cli

import (
	"errors"
	"strings"
	"time"

	"retrylint/analyze"

	"github.com/spf13/cobra"
)

func newAnalyzeCommand() *cobra.Command {
	var lint lintFlags
	var captures captureFlags
	cmd := &cobra.Command{
		Use:   "analyze FILE...",
		Short: "Lint HAR files and packet captures",
		Long: `Lint HAR, pcap and pcapng files, gzipped or not, or all of them in a directory.
Several captures merge into one timeline. "-" is standard input; findings on a
live pipe show as they happen, and Ctrl-C gives the full report.`,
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
	analyzer := lint.newAnalyzer()
	announce := lint.announcer(cmd)
	damage := reader.Merge(names, analyzer, analyze.NewBacklog(analyzer), func(quiet time.Duration) {
		// The wall clock stands in for the capture's, so that findings do not wait for a packet.
		for _, finding := range analyzer.Provisional(analyzer.Now().Add(quiet)) {
			announce(finding)
		}
	})
	done()
	var unread string
	if damage != nil {
		unread = strings.ReplaceAll(damage.Error(), "\n", "; ")
	}
	r, err := lint.filter(analyzer.Finish(), unread, "")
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
