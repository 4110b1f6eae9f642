- id: evidence-verify
  name: verify evidence bundles
  description: Checks that a bundle is whole and clean, and that its numbers follow from its rows.
  language: golang
  entry: evidence verify
  files: (?i)bundle[^/]*\.zip$

- id: evidence-scan
  name: scan n8n workflows
  description: Checks workflows for secrets, credential references, shell commands and live triggers.
  language: golang
  entry: evidence scan
  files: (?i)workflow.*\.json$
  exclude: ^\.github/
