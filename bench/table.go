//go:build unix

package main

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A table is rows with the same columns.
type table struct {
	columns []string
	rows    []row
}

// A row measures one thing and returns a cell for each column but the first.
type row struct {
	name    string
	measure func(*bench) ([]string, error)
}

const absent = "-"

// printTables prints each row as soon as it is known. A failed row does not
// stop the others.
func (b *bench) printTables() error {
	var failures []error
	ran := false
	for _, t := range tables() {
		headed := false
		for _, r := range t.rows {
			if !b.rows.MatchString(r.name) {
				continue
			}
			if !headed {
				fmt.Printf("\n| %s |\n|%s\n", strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)))
			}
			headed, ran = true, true
			cells, err := r.measure(b)
			if err != nil {
				cells = []string{"FAILED"}
				failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
			}
			fmt.Printf("| `%s` | %s |\n", r.name, strings.Join(cells, " | "))
		}
	}
	if !ran {
		return errors.New("no row matches -rows")
	}
	return errors.Join(failures...)
}

func formatTime(d time.Duration) string {
	switch {
	case d < 20*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func formatBytes(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f KB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

func formatRate(bytes int64, d time.Duration) string {
	return fmt.Sprintf("%.0f", float64(bytes)/1e6/d.Seconds())
}

func formatRatio(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }
