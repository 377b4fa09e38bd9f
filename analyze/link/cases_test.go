package link_test

import (
	"testing"

	"retrylint/internal/scripted"
)

func TestCases(t *testing.T) { scripted.Run(t, "testdata/*.txt") }
