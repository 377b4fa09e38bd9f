# goreleaser release --snapshot --clean
version: 2
project_name: retrylint

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X retrylint/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, docs/*]

checksum:
  name_template: checksums.txt

release:
  disable: true # archives only; nothing is published

changelog:
  disable: true # CHANGELOG.md has it
