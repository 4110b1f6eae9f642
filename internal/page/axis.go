package page

import (
	"math"
	"strconv"

	g "maragu.dev/gomponents"
)

// An axis maps milliseconds to a percentage of a plot's width. Plots have no
// viewBox, so they stretch to any screen while their marks and text keep their size.
type axis struct{ step, end float64 }

// newAxis returns an axis from 0 to at least longest, in up to four round steps.
func newAxis(longest float64) axis {
	const steps = 4
	longest = max(longest, 10) // below this, the gaps are noise
	step := math.Pow(10, math.Floor(math.Log10(longest/steps)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor*steps >= longest {
			step *= factor
			break
		}
	}
	return axis{step, step * math.Ceil(longest/step)}
}

func (a axis) at(ms float64) string {
	return strconv.FormatFloat(100*max(ms, 0)/a.end, 'f', 1, 64) + "%"
}

func (a axis) ticks(draw func(ms float64) g.Node) (ticks g.Group) {
	for i := range int(math.Round(a.end/a.step)) + 1 {
		ticks = append(ticks, draw(float64(i)*a.step))
	}
	return ticks
}

// track is one row of a plot. What it shows is always in words beside it too.
func (a axis) track(marks ...g.Node) g.Node {
	grid := a.ticks(func(ms float64) g.Node { return el("line.grid", attrs("x1", a.at(ms), "x2", a.at(ms), "y2", "100%")) })
	return el("td.plot", el("svg", attrs("aria-hidden", "true"), grid, g.Group(marks)))
}

// scale is the row that labels the tracks.
func (a axis) scale() g.Node {
	return el("th.plot", el("svg", attrs("aria-hidden", "true"), a.ticks(func(ms float64) g.Node {
		caption := number(ms) + " ms"
		if ms == 0 {
			caption = "0"
		} else if a.step >= 500 {
			caption = number(ms/1000) + " s"
		}
		return el("text", attrs("x", a.at(ms), "y", "18"), g.Text(caption))
	})))
}

func (a axis) span(class string, from, to float64) g.Node {
	return el("line."+class, attrs("x1", a.at(from), "x2", a.at(to), "y1", "50%", "y2", "50%"))
}

// point draws a shape that is centred on the origin.
func (a axis) point(ms float64, shape g.Node) g.Node {
	return el("svg", attrs("x", a.at(ms), "y", "50%"), shape)
}

// key is an entry of a legend.
func key(caption string, sample ...g.Node) g.Node {
	return el("span", el("svg", attrs("aria-hidden", "true"), g.Group(sample)), g.Text(caption))
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
