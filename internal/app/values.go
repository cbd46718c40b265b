package app

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// A value is a flag that parses its text into a variable. It touches the
// variable only if the flag is given, so that nil can mean "not chosen".
type value struct {
	placeholder string // stands for the value in help
	text        string
	set         func(string) error
}

func (v *value) Type() string   { return v.placeholder }
func (v *value) String() string { return v.text }

func (v *value) Set(text string) error {
	v.text = text
	return v.set(text)
}

// Plain returns a flag that parses its text into *p. The placeholder stands for
// the text in help.
func Plain[V any](p *V, placeholder string, parse func(string) (V, error)) pflag.Value {
	return &value{placeholder: placeholder, set: func(text string) (err error) {
		*p, err = parse(text)
		return err
	}}
}

// Optional is [Plain] for a variable that is nil until the flag is given.
func Optional[V any](p **V, placeholder string, parse func(string) (V, error)) pflag.Value {
	return Plain(p, placeholder, func(text string) (*V, error) {
		v, err := parse(text)
		return &v, err
	})
}

// Choice takes one of a few words. Shell completion reads them back from the
// placeholder.
func Choice[V ~string](p *V, words ...string) pflag.Value {
	return Plain(p, strings.Join(words, "|"), func(text string) (V, error) {
		if word, _ := ParseName(text); slices.Contains(words, word) {
			return V(word), nil
		}
		return "", fmt.Errorf("it must be %s", Enumerate(words, "or"))
	})
}

// ParseName takes a word in any case.
func ParseName(text string) (string, error) { return ParseText(strings.ToLower(text)) }

// ParseText takes any text but blanks.
func ParseText(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

// ParsePath is [ParseText] that keeps the spaces around the text.
func ParsePath(text string) (string, error) {
	_, err := ParseText(text)
	return text, err
}

// ParseNumber takes a floating-point number.
func ParseNumber(text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return 0, errors.New("it must be a number, such as 0.5")
	}
	return v, nil
}

// ParseDistance takes a number that is 0 or more.
func ParseDistance(text string) (float64, error) {
	d, err := ParseNumber(text)
	if err != nil || !(d >= 0) {
		return 0, errors.New("it must be a distance, 0 or more")
	}
	return d, nil
}

// AtLeast parses whole numbers from least up.
func AtLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		v, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || v < least {
			return 0, fmt.Errorf("it must be a whole number, %d or more", least)
		}
		return v, nil
	}
}

// ListOf parses values that are separated by commas.
func ListOf[V any](parse func(string) (V, error)) func(string) ([]V, error) {
	return func(text string) ([]V, error) {
		var values []V
		for part := range strings.SplitSeq(text, ",") {
			v, err := parse(part)
			if err != nil {
				return nil, err
			}
			values = append(values, v)
		}
		return values, nil
	}
}

var crosses = strings.NewReplacer("x", ",", "X", ",", "×", ",")

// ParseShape takes 28x23, and also 28,23.
func ParseShape(text string) ([]int, error) {
	shape, err := ListOf(AtLeast(1))(crosses.Replace(text))
	if err != nil {
		return nil, errors.New("it must be a length of 1 or more for each axis, as in 16 or 28x23")
	}
	return shape, nil
}

// parseAxes takes a number for each axis: 1,3 and also 1x3.
func parseAxes(text string) ([]float64, error) {
	values, err := ListOf(ParseNumber)(crosses.Replace(text))
	if err != nil {
		return nil, errors.New("it must be a number, or one for each axis, as in 0.5 or 0.5,0.8")
	}
	return values, nil
}
