package diagram

import (
	"cmp"
	"slices"
)

const orderingSweeps = 8

// reduceCrossings orders each layer so that few edges cross. Until place is called, a
// cell's x is its position in its layer.
func (l *layout) reduceCrossings() {
	for _, layer := range l.layers {
		number(layer)
	}
	var best [][]*cell
	fewest := -1
	for sweep := 0; sweep < orderingSweeps && fewest != 0; sweep++ {
		l.sweep(sweep%2 == 0)
		if crossings := l.crossings(); fewest < 0 || crossings < fewest {
			fewest, best = crossings, nil
			for _, layer := range l.layers {
				best = append(best, slices.Clone(layer))
			}
		}
	}
	l.layers = best
}

// sweep sorts each layer by where its cells' neighbours are in the one before.
func (l *layout) sweep(down bool) {
	layers := slices.All(l.layers)
	if !down {
		layers = slices.Backward(l.layers)
	}
	for _, layer := range layers {
		for _, c := range layer {
			segments := c.below
			if down {
				segments = c.above
			}
			if len(segments) > 0 {
				c.x = 0
			}
			for _, t := range segments {
				c.x += t.to.x / float64(len(segments))
			}
		}
		slices.SortStableFunc(layer, func(a, b *cell) int { return cmp.Compare(a.x, b.x) })
		number(layer)
	}
}

func number(layer []*cell) {
	for i, c := range layer {
		c.x = float64(i)
	}
}

func (l *layout) crossings() (count int) {
	for _, layer := range l.layers {
		var passed []float64 // where the edges of the cells to the left end, sorted
		for _, c := range layer {
			for _, t := range c.below {
				notCrossed, _ := slices.BinarySearch(passed, t.to.x+1)
				count += len(passed) - notCrossed
			}
			for _, t := range c.below {
				at, _ := slices.BinarySearch(passed, t.to.x)
				passed = slices.Insert(passed, at, t.to.x)
			}
		}
	}
	return count
}
