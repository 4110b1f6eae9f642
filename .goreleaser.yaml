version: 2
project_name: evidence

before:
  hooks:
    - make completions web WEB=bin/web

builds:
  - main: ./cmd/evidence
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X evidence/internal/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: program
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - src: bin/completions/*
        dst: completions
  - id: web
    meta: true
    name_template: "evidence-web_{{ .Version }}"
    formats: [zip]
    files:
      - LICENSE
      - src: bin/web/*
        strip_parent: true

checksum:
  name_template: checksums.txt

release:
  draft: true

snapshot:
  # In a clone without a remote, goreleaser does not look the commit up.
  version_template: '{{ .Version }}-snapshot.{{ envOrDefault "COMMIT" .ShortCommit }}'
