package diagram

import "slices"

// The layout is the usual layered one. Boxes go in the even layers, with edges
// pointing down but for those that close a loop. An edge has a cell of its own
// in each layer that it passes, so that neither it nor its label can meet a box.

// A cell is a box, or a place where an edge passes.
type cell struct {
	size
	// loopRoom is the room that is kept on its right, for loops to itself.
	loopRoom     float64
	isBox        bool
	layer        int
	x, y         float64 // its centre
	above, below []segment
}

// A segment joins cells of neighbouring layers. A greater weight keeps it straighter.
type segment struct {
	to     *cell
	weight float64
}

// An edgePath is the cells of an edge from top to bottom, its two boxes included.
type edgePath struct {
	edge
	cells  []*cell
	label  *cell
	upward bool
	// top and bottom are the x at which it meets its boxes.
	top, bottom float64
}

type layout struct {
	size
	boxes []*cell
	paths []*edgePath
	// loops holds the edges from each box to itself.
	loops  [][]edge
	layers [][]*cell
}

const (
	minBoxWidth = 120
	boxPadding  = 12
	loopWidth   = 30
	labelMargin = 4
)

func (g *Graph) layOut() *layout {
	l := &layout{loops: make([][]edge, len(g.nodes))}
	for _, n := range g.nodes {
		text := measure(n.lines())
		l.boxes = append(l.boxes, &cell{isBox: true, size: size{max(minBoxWidth, text.width+2*boxPadding), text.height + 1.5*boxPadding}})
	}
	for _, e := range g.edges {
		if e.from != e.to {
			l.paths = append(l.paths, &edgePath{edge: e})
			continue
		}
		box := l.boxes[e.from]
		l.loops[e.from] = append(l.loops[e.from], e)
		box.loopRoom = max(box.loopRoom, loopWidth+labelMargin+measure(e.lines()).width)
	}
	l.assignLayers(l.breakLoops())
	l.fillLayers()
	l.reduceCrossings()
	l.place()
	return l
}

// breakLoops turns the edges that close a loop upward, and returns the boxes in
// an order in which all others then point forward.
func (l *layout) breakLoops() (order []int) {
	entered, left := make([]bool, len(l.boxes)), make([]bool, len(l.boxes))
	var visit func(box int)
	visit = func(box int) {
		if entered[box] {
			return
		}
		entered[box] = true
		for _, c := range l.paths {
			if c.from == box {
				c.upward = entered[c.to] && !left[c.to]
				visit(c.to)
			}
		}
		left[box], order = true, append(order, box)
	}
	// A loop is entered where an alert enters it, so boxes that nothing leads to go first.
	for box := range l.boxes {
		if !slices.ContainsFunc(l.paths, func(c *edgePath) bool { return c.to == box }) {
			visit(box)
		}
	}
	for box := range l.boxes {
		visit(box)
	}
	slices.Reverse(order)
	return order
}

func (l *layout) ends(c *edgePath) (upper, lower *cell) {
	if c.upward {
		return l.boxes[c.to], l.boxes[c.from]
	}
	return l.boxes[c.from], l.boxes[c.to]
}

// assignLayers puts each box under all that lead to it, and then lowers those
// that nothing leads to, until they are just above what they lead to.
func (l *layout) assignLayers(order []int) {
	under := map[*cell][]*cell{}
	for _, c := range l.paths {
		upper, lower := l.ends(c)
		under[upper] = append(under[upper], lower)
	}
	for _, i := range order {
		for _, lower := range under[l.boxes[i]] {
			lower.layer = max(lower.layer, l.boxes[i].layer+2)
		}
	}
	for box, lowers := range under {
		if box.layer == 0 {
			box.layer = slices.MinFunc(lowers, func(a, b *cell) int { return a.layer - b.layer }).layer - 2
		}
	}
}

func (l *layout) fillLayers() {
	for _, box := range l.boxes {
		l.put(box)
	}
	for _, c := range l.paths {
		upper, lower := l.ends(c)
		c.cells = []*cell{upper}
		for layer := upper.layer + 1; layer < lower.layer; layer++ {
			c.cells = append(c.cells, l.put(&cell{layer: layer}))
		}
		c.cells = append(c.cells, lower)
		// The label is beside the box that the edge leaves.
		c.label = c.cells[1]
		if c.upward {
			c.label = c.cells[len(c.cells)-2]
		}
		c.label.size = measure(c.lines())
		c.joinCells()
	}
}

func (l *layout) put(c *cell) *cell {
	for len(l.layers) <= c.layer {
		l.layers = append(l.layers, nil)
	}
	l.layers[c.layer] = append(l.layers[c.layer], c)
	return c
}

// joinCells keeps a long edge straight, and lets it pull little on its boxes, so
// that it does not bend the chain that it runs beside.
func (c *edgePath) joinCells() {
	for i, lower := range c.cells[1:] {
		upper, weight := c.cells[i], 1.0
		switch {
		case !upper.isBox && !lower.isBox:
			weight = 2
		case c.upward || len(c.cells) > 3:
			weight = 0.2
		case lower.isBox:
			weight = 1.2 // With equal pulls, a short edge would bend twice.
		}
		upper.below, lower.above = append(upper.below, segment{lower, weight}), append(lower.above, segment{upper, weight})
	}
}
