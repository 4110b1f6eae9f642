package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A target is what a row must reach. A zero field asks for nothing.
type target struct {
	faster float64 // at least so many times as fast as the peer
	within float64 // at most so many times the peer's time
	mb     int64   // peak memory below this
}

func (t target) String() string {
	var parts []string
	if t.faster > 0 {
		parts = append(parts, fmt.Sprintf("%g× as fast", t.faster))
	}
	if t.within > 0 {
		parts = append(parts, fmt.Sprintf("within %g×", t.within))
	}
	if t.mb > 0 {
		parts = append(parts, fmt.Sprintf("under %d MB", t.mb))
	}
	return strings.Join(parts, ", ")
}

type result struct {
	row
	our, their sample
	partial    bool
}

func (r result) speedUp() float64 { return float64(r.their.wall) / float64(r.our.wall) }

func (r result) verdict() string {
	t := r.target
	switch {
	case t == target{}:
		return ""
	case r.partial:
		return "not judged: the peer was cut short"
	case r.speedUp() < t.faster, t.within > 0 && 1/r.speedUp() > t.within, t.mb > 0 && r.our.peak >= t.mb*1e6:
		return "**missed**"
	case t.mb > 0 && r.our.peak == 0:
		return "memory not measured"
	}
	return "met"
}

func header() string {
	processor := ""
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		processor = " of " + string(m[1])
	}
	return fmt.Sprintf("Measured on %d cores%s, %s/%s, with %s.\n\n", runtime.NumCPU(), processor, runtime.GOOS, runtime.GOARCH, runtime.Version()) +
		"| Row | Time | CPU | Peak | Peer | Its time | Its peak | Ratio | Target | |\n" +
		"|---|--:|--:|--:|---|--:|--:|---|---|---|\n"
}

// String returns a row of the Markdown table.
func (r result) String() string {
	ratio := fmt.Sprintf("%.1f× as fast", r.speedUp())
	if r.speedUp() < 1 {
		ratio = fmt.Sprintf("%.2f× the time", 1/r.speedUp())
	}
	return "| " + strings.Join([]string{
		"`" + r.name + "`", showTime(r.our.wall), showTime(r.our.cpu), showPeak(r.our.peak),
		r.peer.label, showTime(r.their.wall), showPeak(r.their.peak), ratio, r.target.String(), r.verdict(),
	}, " | ") + " |"
}

func showTime(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.3g ms", min(d.Seconds()*1000, 999))
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func showPeak(bytes int64) string {
	if bytes == 0 {
		return "n/a"
	}
	return strconv.FormatInt(bytes/1e6, 10) + " MB"
}
