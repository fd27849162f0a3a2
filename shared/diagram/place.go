package diagram

import (
	"cmp"
	"math"
	"slices"
)

const (
	margin   = 16
	cellGap  = 24
	portGap  = 16
	layerGap = 24
	// maxLayerGap is given to edges that go far across, so that they can be told apart.
	maxLayerGap = 90
	rounds      = 100
)

// place gives every cell its position, and the layout its size.
func (l *layout) place() {
	for round := range 2 * rounds {
		layers := slices.All(l.layers)
		if round%2 == 1 {
			layers = slices.Backward(l.layers)
		}
		for _, layer := range layers {
			alignLayer(layer, round >= rounds)
		}
	}
	l.fitWidth()
	l.placePorts()
	l.stack()
}

// alignLayer moves a layer's cells towards their neighbours. When straightening, a
// nearer neighbour pulls harder, so that what is nearly in line ends up in line.
func alignLayer(layer []*cell, straighten bool) {
	targets := make([]target, len(layer))
	for i, c := range layer {
		w := target{weight: 1e-6}
		for _, segments := range [][]segment{c.above, c.below} {
			for _, t := range segments {
				pull := t.weight
				if straighten {
					pull /= max(math.Abs(t.to.x-c.x), 0.5)
				}
				w.at, w.weight = w.at+pull*t.to.x, w.weight+pull
			}
		}
		w.at /= w.weight
		if i > 0 {
			w.gap = (layer[i-1].width+c.width)/2 + layer[i-1].loopRoom + cellGap
		}
		targets[i] = w
	}
	for i, x := range nearestPositions(targets) {
		layer[i].x = x
	}
}

// A target is the preferred position of something, and the gap that it needs to the one before it.
type target struct{ at, weight, gap float64 }

// nearestPositions returns the positions nearest to the targets that keep their order and
// gaps, by pooling those that collide.
func nearestPositions(targets []target) []float64 {
	type pool struct {
		at, weight float64
		first      int
	}
	var pools []pool
	positions, offset := make([]float64, len(targets)), 0.0
	for i, w := range targets {
		offset += w.gap
		positions[i] = offset
		p := pool{w.at - offset, w.weight, i}
		for len(pools) > 0 && pools[len(pools)-1].at > p.at {
			last := pools[len(pools)-1]
			weight := last.weight + p.weight
			pools, p = pools[:len(pools)-1], pool{(last.at*last.weight + p.at*p.weight) / weight, weight, last.first}
		}
		pools = append(pools, p)
	}
	end := len(targets)
	for _, p := range slices.Backward(pools) {
		for i := p.first; i < end; i++ {
			positions[i] += p.at
		}
		end = p.first
	}
	return positions
}

func (l *layout) fitWidth() {
	cells := slices.Concat(l.layers...)
	left := math.Inf(1)
	for _, c := range cells {
		left = min(left, c.x-c.width/2)
	}
	for _, c := range cells {
		c.x += margin - left
		l.width = max(l.width, c.x+c.width/2+c.loopRoom+margin)
	}
}

// A port is where an edge meets a box, coming from the cell toward.
type port struct {
	x      *float64
	toward *cell
}

func (l *layout) placePorts() {
	tops, bottoms := map[*cell][]port{}, map[*cell][]port{}
	for _, c := range l.paths {
		upper, lower := l.ends(c)
		bottoms[upper] = append(bottoms[upper], port{&c.top, c.cells[1]})
		tops[lower] = append(tops[lower], port{&c.bottom, c.cells[len(c.cells)-2]})
	}
	for _, box := range l.boxes {
		spread(box, tops[box])
		spread(box, bottoms[box])
	}
}

// spread puts each port as near its edge as the side of the box has room for.
func spread(box *cell, ports []port) {
	slices.SortFunc(ports, func(a, b port) int { return cmp.Compare(a.toward.x, b.toward.x) })
	left, right := box.x-box.width/2+portGap, box.x+box.width/2-portGap
	gap := min(portGap, (right-left)/float64(len(ports)))
	targets := make([]target, len(ports))
	for i, p := range ports {
		targets[i] = target{at: min(max(p.toward.x, left), right), weight: 1, gap: gap}
	}
	for i, x := range nearestPositions(targets) {
		*ports[i].x = min(max(x, left+gap*float64(i)), right-gap*float64(len(ports)-1-i))
	}
}

// stack gives the cells of each layer one height, and sets the layers under each other.
func (l *layout) stack() {
	gaps := make([]float64, len(l.layers))
	for _, c := range l.paths {
		xs := c.xs()
		for i, upper := range c.cells[:len(c.cells)-1] {
			gaps[upper.layer] = max(gaps[upper.layer], min(layerGap+math.Abs(xs[i+1]-xs[i])/8, maxLayerGap))
		}
	}
	l.height = margin
	for i, layer := range l.layers {
		height := 0.0
		for _, c := range layer {
			height = max(height, c.height)
		}
		for _, c := range layer {
			c.y = l.height + height/2
			if !c.isBox {
				c.height = height
			}
		}
		l.height += height + gaps[i]
	}
	l.height += margin
}

// xs returns the x of the path in each of its layers.
func (c *edgePath) xs() []float64 {
	xs := make([]float64, len(c.cells))
	for i, passed := range c.cells {
		xs[i] = passed.x
	}
	xs[0], xs[len(xs)-1] = c.top, c.bottom
	return xs
}

// band returns the top and the bottom of a cell's layer.
func (l *layout) band(c *cell) (top, bottom float64) {
	height := slices.MaxFunc(l.layers[c.layer], func(a, b *cell) int { return cmp.Compare(a.height, b.height) }).height
	return c.y - height/2, c.y + height/2
}
