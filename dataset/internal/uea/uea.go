// Package uea reads the .ts files of the UEA archive, aeon and sktime.
//
// After a header of @ lines, each line is a case: its channels separated by
// colons, their values by commas, and its label last.
package uea

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// A File is the cases of a .ts file.
type File[T grid.Float] struct {
	Items  []grid.Grid[T]
	Labels []string // nil if the file has none
	Lines  []int    // where each case stands, from 1
}

type parser[T grid.Float] struct {
	File[T]
	inData   bool
	labeled  bool
	stamped  bool            // values come as (time,value)
	channels int             // 0 until the header or the first case gives it
	length   int             // of every channel, or 0
	equal    bool            // the header promises that length
	classes  map[string]bool // those that the header lists
	budget   int             // the values that padding may still add
}

// Parse reads the text of a .ts file.
func Parse[T grid.Float](text string) (*File[T], error) {
	p := parser[T]{budget: 1<<20 + 16*min(len(text), math.MaxInt/32)}
	number := 0
	for line := range strings.Lines(text) {
		number++
		var err error
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || line[0] == '%':
		case p.inData:
			p.Lines = append(p.Lines, number)
			err = p.takeCase(line)
		default:
			err = p.takeTag(line)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if len(p.Items) == 0 {
		return nil, errors.New("no cases follow a line that says @data")
	}
	return &p.File, nil
}

func (p *parser[T]) takeTag(line string) (err error) {
	if line[0] != '@' {
		return fmt.Errorf("%s stands before @data, where each line starts with @ or #", cell.Quote(line))
	}
	words := append(strings.Fields(line), "")
	tag, value := strings.ToLower(words[0]), strings.ToLower(words[1])
	flag := func() bool {
		if value != "true" && value != "false" {
			err = fmt.Errorf("%s must be followed by true or false", words[0])
		}
		return value == "true"
	}
	switch tag {
	case "@data":
		if p.inData = true; value != "" {
			return errors.New("@data must stand alone on its line")
		}
	case "@timestamps":
		p.stamped = flag()
	case "@equallength":
		p.equal = flag()
	case "@serieslength":
		p.length, _ = strconv.Atoi(value)
	case "@dimensions", "@dimension":
		p.channels, _ = strconv.Atoi(value)
	case "@univariate":
		if flag() {
			p.channels = 1
		}
	case "@targetlabel":
		p.labeled = flag() || p.labeled
	case "@classlabel":
		p.labeled, p.classes = flag() || p.labeled, map[string]bool{}
		for _, class := range words[min(2, len(words)-1) : len(words)-1] {
			p.classes[strings.ToLower(cell.Label(class, '.'))] = true
		}
	}
	return err
}

func (p *parser[T]) takeCase(line string) error {
	if p.stamped {
		line = dropStamps(line)
	}
	parts := strings.Split(line, ":")
	if p.labeled {
		if len(parts) < 2 {
			return errors.New("the case has no label after a colon, though the header promises one")
		}
		label := cell.Label(parts[len(parts)-1], '.')
		if label != "" && len(p.classes) > 0 && !p.classes[strings.ToLower(label)] {
			return fmt.Errorf("the label %s is not among those after @classLabel", cell.Quote(label))
		}
		p.Labels, parts = append(p.Labels, label), parts[:len(parts)-1]
	}
	if p.channels <= 0 {
		p.channels = len(parts)
	}
	if len(parts) != p.channels {
		return fmt.Errorf("the case has %d channels where %d are expected: check @dimensions, @univariate and @classLabel", len(parts), p.channels)
	}
	return p.takeChannels(parts)
}

// takeChannels interleaves the channels, and pads the shorter ones with NaN.
func (p *parser[T]) takeChannels(parts []string) error {
	length := 0
	for _, part := range parts {
		length = max(length, 1+strings.Count(part, ","))
	}
	if p.equal && p.length > 0 && length != p.length {
		return fmt.Errorf("the case has %d values a channel, and @seriesLength says %d", length, p.length)
	}
	n, err := limit.Count("a case", min(limit.Item, p.budget), length, len(parts))
	if err != nil {
		return err
	}
	p.budget -= n
	values := slices.Repeat([]float64{math.NaN()}, n)
	for channel, part := range parts {
		at := channel
		for s := range strings.SplitSeq(part, ",") {
			s = strings.TrimSpace(s)
			if v, form := cell.Number(s, '.'); form != 0 {
				values[at] = v
			} else if s != "" && !cell.IsMissing(s) {
				return fmt.Errorf("%s in channel %d is not a number: write ? for a missing value", cell.Quote(s), channel+1)
			}
			at += len(parts)
		}
	}
	item := grid.New[T]([]int{length}, len(parts))
	p.Items = append(p.Items, item)
	return limit.Narrow(item.Data, values)
}

// dropStamps turns each (time,value) into its value; a time may hold colons.
func dropStamps(line string) string {
	var plain strings.Builder
	for {
		before, rest, opened := strings.Cut(line, "(")
		pair, after, closed := strings.Cut(rest, ")")
		if !opened || !closed {
			return plain.String() + line
		}
		plain.WriteString(before)
		plain.WriteString(pair[strings.LastIndexByte(pair, ',')+1:])
		line = after
	}
}
