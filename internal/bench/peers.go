package main

import (
	"os"
	"path/filepath"
	"strconv"
)

// recount counts each cell's rows again, and says whether results.csv agrees.
const recount = `
WITH o AS (SELECT scenario, strategy, count(*) observations, count(*) FILTER (outcome = 'success') successes,
                  median(duration_ms) median FROM 'runs.csv' GROUP BY ALL),
     q AS (SELECT scenario, strategy, count(*) requests FROM 'requests.csv' GROUP BY ALL),
     c AS (SELECT scenario, strategy, count(*) records FROM 'records.csv' GROUP BY ALL)
SELECT bool_and(r.observations = o.observations AND r.successes = o.successes AND o.median >= 0
            AND r.requests = coalesce(q.requests, 0) AND r.records = coalesce(c.records, 0)) agree
FROM 'results.csv' r JOIN o USING (scenario, strategy) LEFT JOIN q USING (scenario, strategy) LEFT JOIN c USING (scenario, strategy)`

// fourTools does by hand part of what verify does: it unpacks, hashes, scans and recounts.
func fourTools(t *trial) error {
	if err := t.run(`runs\.csv`, t.command("unzip", t.input.zip)); err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(t.dir, "*"))
	if err != nil {
		return err
	}
	if err := t.run(`[0-9a-f]{64} .*runs\.csv`, t.command("sha256sum", files...)); err != nil {
		return err
	}
	if err := leaks(t, "."); err != nil {
		return err
	}
	return t.run(`^agree\s+true\s*$`, t.command("duckdb", "-csv", "-c", recount))
}

// leaks wants gitleaks to have read everything, since it skips some files in silence.
func leaks(t *trial, dir string) error {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(t.dir, dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var size int64
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
	}
	return t.run(`scanned ~`+strconv.FormatInt(size, 10)+` bytes`, t.command("gitleaks", "dir", "--no-banner", "--no-color", "--exit-code", "0", dir))
}

// validate wants rows, since Frictionless also calls a package valid in which it found nothing.
func validate(t *trial) error {
	cmd := t.command("frictionless", "validate", "--json", "datapackage.json")
	cmd.Dir = t.input.folder
	return t.run(`(?s)"valid": true.*"tasks": 4.*"rows": [1-9]`, cmd)
}

func unzipAndHash(t *trial) error {
	return t.run(`^[0-9a-f]{64}`, t.command("unzip", "-p", t.input.zip), t.command("sha256sum"))
}

func zipFolder(t *trial) error {
	cmd := t.command("zip", "-r", filepath.Join(t.dir, "bundle.zip"), ".")
	cmd.Dir = t.input.folder
	return t.run(`requests\.csv \(deflated`, cmd)
}
