package diagram

import (
	_ "embed"
	"encoding/xml"
	"fmt"
	"math"
	"strings"
)

//go:embed svg.css
var styleSheet string

const (
	arrowLength = 8
	arrowWidth  = 8
)

// A canvas writes SVG. It uses no ids, so that a page can hold several drawings.
type canvas struct {
	strings.Builder
	*layout
}

func (g *Graph) svg() string {
	c := &canvas{layout: g.layOut()}
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="rouse-diagram" role="img" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f">`, c.width, c.height)
	c.printf("<title>%s</title>\n<style>\n%s</style>", xmlText(g.title), styleSheet)
	c.printf(`<rect class="paper" width="100%%" height="100%%"/>`)
	for _, path := range c.paths {
		c.path(path)
	}
	for i, n := range g.nodes {
		c.box(n, c.boxes[i])
		for turn, e := range c.loops[i] {
			c.loop(e, c.boxes[i], turn, len(c.loops[i]))
		}
	}
	c.printf("</svg>")
	return c.String()
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) box(n node, at *cell) {
	class := "box " + string(n.role)
	if n.subject {
		class += " subject"
	}
	if n.marked {
		class += " marked"
	}
	radius := 5
	if n.role == roleEntry || n.role == roleEnd {
		radius = 16
	}
	c.printf(`<g class="%s">`, class)
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="%d"/>`, at.x-at.width/2, at.y-at.height/2, at.width, at.height, radius)
	c.text(n.lines(), at.x, at.y)
	c.printf("</g>")
}

// path runs straight through each layer, and bends only between them.
func (c *canvas) path(path *edgePath) {
	upper, lower := c.ends(path)
	from, to := upper.y+upper.height/2, lower.y-lower.height/2
	xs, tip, back := path.xs(), to, -1.0
	if path.upward {
		tip, back, from = from, 1, from+arrowLength
	} else {
		to -= arrowLength
	}
	var bends strings.Builder
	for i, next := range path.cells[1:] {
		_, leaves := c.band(path.cells[i])
		arrives, _ := c.band(next)
		leaves, arrives = max(leaves, from), min(arrives, to)
		if math.Abs(xs[i+1]-xs[i]) > 0.05 {
			fmt.Fprintf(&bends, "V%.1fC%.1f %.1f %.1f %.1[3]f %.1[4]f %.1[5]f", leaves, xs[i], (leaves+arrives)/2, xs[i+1], arrives)
		}
	}
	x := path.bottom
	if path.upward {
		x = path.top
	}
	c.arrow(path.edge, fmt.Sprintf("M%.1f %.1f%sV%.1f", xs[0], from, bends.String(), to),
		fmt.Sprintf("M%.1f %.1fl%d %.0fh%dz", x, tip, -arrowWidth/2, back*arrowLength, arrowWidth))
	if label := measure(path.lines()); label.width > 0 {
		at := path.label
		c.printf(`<rect class="paper" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, at.x-label.width/2, at.y-label.height/2, label.width, label.height)
		c.text(path.lines(), at.x, at.y)
	}
}

// loop draws one of the edges from a box to itself, on its share of the right side.
func (c *canvas) loop(e edge, box *cell, turn, turns int) {
	share := box.height / float64(turns)
	x, y, half := box.x+box.width/2, box.y-box.height/2+share*(float64(turn)+0.5), min(share/4, 14)
	c.arrow(e,
		fmt.Sprintf("M%.1f %.1fh%.1fa%.1f %.1[4]f 0 0 0 0 %.1[5]fH%.1[6]f", x, y+half, loopWidth-half, half, -2*half, x+arrowLength),
		fmt.Sprintf("M%.1f %.1fl%d %dv%dz", x, y-half, arrowLength, -arrowWidth/2, arrowWidth))
	c.text(e.lines(), x+loopWidth+labelMargin+measure(e.lines()).width/2, y)
}

func (c *canvas) arrow(e edge, shaft, head string) {
	class := "arrow"
	if e.dashed {
		class += " dashed"
	}
	c.printf(`<g class="%s"><path class="shaft" d="%s"/><path class="head" d="%s"/></g>`, class, shaft, head)
}

// text centres lines on a point.
func (c *canvas) text(lines []line, x, y float64) {
	const baseline = 0.76 // of a line's height
	y -= measure(lines).height / 2
	for _, l := range lines {
		c.printf(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, l.font.class, x, y+baseline*l.font.leading, xmlText(l.text))
		y += l.font.leading
	}
}

// xmlText also replaces the characters that XML cannot hold.
func xmlText(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // A Builder never fails.
	return b.String()
}
