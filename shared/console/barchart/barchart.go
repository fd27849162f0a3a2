// Package barchart lays out a stacked bar chart, for a template to draw as SVG.
package barchart

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// Bars rise from baseline, and the tallest is maxHeight high. Both are in pixels.
	baseline  = 112
	maxHeight = 92
)

// A Chart is its bars, from left to right.
type Chart []Bar

// A Bar is one column. Left and Middle are percentages of the chart's width. Value
// is empty if it is not known.
type Bar struct {
	Name, Value       string
	Left, Middle, Top float64
	Parts             []Part
}

// A Part is one segment of a bar.
type Part struct {
	Class       string
	Top, Height float64
	Amount      float64
}

// LayOut works out the positions from the amounts, and drops the empty parts.
func (c Chart) LayOut() {
	most := 1.0
	for _, b := range c {
		var sum float64
		for _, part := range b.Parts {
			sum += part.Amount
		}
		most = max(most, sum)
	}
	for i := range c {
		b := &c[i]
		b.Middle, b.Top = (float64(i)+0.5)*100/float64(len(c)), baseline
		b.Left = b.Middle - 4
		b.Parts = slices.DeleteFunc(b.Parts, func(part Part) bool { return part.Amount == 0 })
		for j := range b.Parts {
			part := &b.Parts[j]
			part.Height = max(1, part.Amount/most*maxHeight)
			b.Top -= part.Height
			part.Top = b.Top
		}
	}
}

// AltText is the chart for those who cannot see it.
func (c Chart) AltText() string {
	var labels []string
	for _, b := range c {
		if b.Value != "" {
			labels = append(labels, fmt.Sprintf("%s %s", b.Name, b.Value))
		}
	}
	if len(labels) == 0 {
		return "No data"
	}
	return strings.Join(labels, ", ")
}
