package page

import (
	"fmt"
	"image"
	"maps"
	"slices"

	g "maragu.dev/gomponents"

	"evidence/internal/text"
	"evidence/internal/workflow"
	"evidence/schema"
	"evidence/verify"
)

// Limits on one drawing. With its frame, it fits in drawingsBudget.
const (
	maxNodes    = 500
	nodesBudget = 230_000
	edgesBudget = 100_000
)

// Sizes, in the units of n8n's canvas.
const (
	nodeWidth, nodeHeight = 168, 76
	margin                = 24
	farthest              = 100_000 // from the origin
	widest                = 1600    // a wider drawing scrolls, instead of shrinking further
)

func drawingsSection(c verify.Contents) g.Node {
	if len(c.Workflows) == 0 {
		return nil
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Workflows)), func(file string) bool { return file == schema.WorkflowFile })
	if c.Workflows[schema.WorkflowFile] != nil {
		files = slices.Insert(files, 0, schema.WorkflowFile)
	}
	drawings, leftOut := fit(drawingsBudget, files, func(file string) g.Node {
		w, err := workflow.Parse(c.Workflows[file])
		if err != nil {
			return note(omission(1, "unreadable workflow", "the findings"))
		}
		return drawing(file, w, observedNodes(c.Protocol, file))
	})
	return section("workflow", "Workflow", "As published, without sticky notes. A heavy outline marks a node that a strategy observes.",
		drawings, note(omission(leftOut, "workflow", "evidence inspect")))
}

func observedNodes(p *schema.Protocol, file string) map[string]bool {
	observed := map[string]bool{}
	if p != nil {
		for _, strategy := range p.Strategies.All() {
			if strategy.Workflow == file && strategy.Node != "" {
				observed[strategy.Node] = true
			}
		}
	}
	return observed
}

func drawing(file string, w *workflow.Workflow, observed map[string]bool) g.Node {
	nodes := slices.DeleteFunc(w.Nodes(), (*workflow.Node).IsNote)
	drawn := nodes[:min(len(nodes), maxNodes)]
	boxes, frame := layOut(drawn)
	connections := w.Connections()
	var edges []edge
	for _, c := range connections {
		from, fromDrawn := boxes[c.From]
		if to, toDrawn := boxes[c.To]; fromDrawn && toDrawn {
			edges = append(edges, edge{from, to, c.Type == workflow.Main})
			frame = frame.Union(edges[len(edges)-1].bounds())
		}
	}
	frame = frame.Inset(-margin)

	lines, edgesLeft := fit(edgesBudget, edges, edge.svg)
	shapes, nodesLeft := fit(nodesBudget, drawn, func(n *workflow.Node) g.Node { return nodeBox(n, boxes[n.Name()], observed[n.Name()]) })
	canvas := "div.canvas"
	if frame.Dx() > widest {
		canvas += ".scrolls"
	}
	return el("figure.workflow",
		el("figcaption", el("h3", label(file)), label(text.Join(", ", w.Name(), text.Count(len(nodes), "node")))),
		el(canvas, attrs("tabindex", "0", "role", "group", "aria-label", "Drawing of the workflow"),
			el("svg", attrs("viewBox", fmt.Sprint(frame.Min.X, frame.Min.Y, frame.Dx(), frame.Dy()), "width", fmt.Sprint(frame.Dx()*3/4)), lines, shapes)),
		note(omission(len(nodes)-len(drawn)+nodesLeft, "node", "evidence inspect")),
		note(omission(len(connections)-len(edges)+edgesLeft, "connection", "the workflow's file")))
}

// layOut puts each node where its author did, but lower if it would cover
// another: no node may hide.
func layOut(nodes []*workflow.Node) (boxes map[string]image.Rectangle, frame image.Rectangle) {
	boxes = map[string]image.Rectangle{}
	var placed []image.Rectangle
	for _, n := range nodes {
		box := image.Rect(0, 0, nodeWidth, nodeHeight).Add(position(n))
		for _, other := range placed { // from the top down, so that one pass is enough
			if box.Overlaps(other) {
				box = box.Add(image.Pt(0, other.Max.Y+margin-box.Min.Y))
			}
		}
		i, _ := slices.BinarySearchFunc(placed, box, func(a, b image.Rectangle) int { return a.Min.Y - b.Min.Y })
		placed, boxes[n.Name()], frame = slices.Insert(placed, i, box), box, frame.Union(box)
	}
	return boxes, frame
}

func position(n *workflow.Node) image.Point {
	var xy [2]int
	items := n.JSON.Get("position").Items()
	for i, item := range items[:min(len(items), len(xy))] {
		f, _ := item.Float() // anything else is drawn at 0
		xy[i] = int(min(max(f, -farthest), farthest))
	}
	return image.Pt(xy[0], xy[1])
}

func nodeBox(n *workflow.Node, box image.Rectangle, observed bool) g.Node {
	selector, detail := "div.node", workflow.ShortType(n.Type())
	if retry := n.Retry(); retry.Tries > 1 {
		detail += fmt.Sprintf(", %d tries", retry.Tries)
	}
	if n.Trigger() != workflow.NoTrigger {
		selector += ".trigger"
	}
	if observed {
		selector += ".observed"
	}
	if n.Disabled() {
		selector, detail = selector+".disabled", "disabled "+detail
	}
	return el("foreignObject",
		attrs("x", fmt.Sprint(box.Min.X), "y", fmt.Sprint(box.Min.Y), "width", fmt.Sprint(box.Dx()), "height", fmt.Sprint(box.Dy())),
		el(selector, el("b", label(n.Name())), el("small", label(detail))))
}

// An edge is a connection between two drawn nodes.
type edge struct {
	from, to image.Rectangle
	main     bool // it carries items, rather than attaching a model or a tool
}

// loops reports whether the edge leads back, and so goes round under its nodes.
func (e edge) loops() bool { return e.main && e.to.Min.X < e.from.Max.X }

func (e edge) bounds() image.Rectangle {
	both := e.from.Union(e.to)
	if e.loops() {
		both.Max.Y += margin
	}
	return both
}

func (e edge) svg() g.Node {
	const arrow = "m-8-6l8 6-8 6"
	if !e.main {
		return el("path.edge.attached", attrs("d", fmt.Sprintf("M%d %dL%d %d", e.from.Min.X+nodeWidth/2, e.from.Min.Y, e.to.Min.X+nodeWidth/2, e.to.Max.Y)))
	}
	from, to := image.Pt(e.from.Max.X, e.from.Min.Y+nodeHeight/2), image.Pt(e.to.Min.X-2, e.to.Min.Y+nodeHeight/2)
	middle := (from.X + to.X - 8) / 2
	path := fmt.Sprintf("M%d %dC%d %d %d %d %d %dh8", from.X, from.Y, middle, from.Y, middle, to.Y, to.X-8, to.Y)
	if e.loops() {
		path = fmt.Sprintf("M%d %dh16V%dH%dV%dh18", from.X, from.Y, e.bounds().Max.Y, to.X-18, to.Y)
	}
	return el("path.edge", attrs("d", path+arrow))
}
