// Retrylint lints how programs handle API throttling.
package main

import (
	"os"

	"retrylint/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
