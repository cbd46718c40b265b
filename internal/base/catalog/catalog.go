// Package catalog is the one table of metrics and their parameters. Flags, help,
// validation, defaults, the model format and the tuning grids all follow from it.
//
// A parameter is a row of [Parameters], and the field of model.Parameters whose
// JSON name is the row's. The table itself is in table.go.
package catalog

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Metric describes a distance that can be asked for by name.
type Metric struct {
	Name, Summary string
	Parameters    []string
	// Tuned lists the parameters that a search picks, outermost first.
	Tuned []string
	// Cost is the rough time of a pair, with the Euclidean distance as 1.
	Cost float64

	AnySize bool // the items may differ in size
	Learned bool // it learns from labelled items
	Linear  bool // it is Euclidean after a linear map, and so has a transform
	Kernel  bool // it is Euclidean after some map, so exp(−γd²) is positive definite

	Classifier string // the default, if it is not NN
	MinItems   int    // the training items that its defaults need, if more than one
	Format     int    // the first model format that has it, if not 1
}

// The classifiers.
const (
	NN    = "nn"
	Ridge = "ridge"
)

// A Kind is the type of a parameter's field, and so the syntax of its flag.
type Kind int

// The kinds. Numbers and Lengths hold one value for every axis, or one for each.
const (
	Number  Kind = iota // *float64
	Numbers             // []float64
	Count               // *int, 0 or more
	Lengths             // []int, each 1 or more
	Axes                // []int, each 0 or more
	Word                // *string, one of those in the placeholder
	Switch              // *bool
	File                // *model.Weights, which the flag reads from a file
	Fitted              // []model.Term, which has no flag
)

// A Parameter describes one setting of one or more metrics.
type Parameter struct {
	Name string
	Kind Kind
	// Placeholder stands for the value in help, and Help says what it does.
	Placeholder, Help string
	// Range says what a Number must be, if its metric would take 0 for "not
	// given". Other limits are left to the metric's constructor.
	Range string
	// Default, if not nil, gives the default that needs no items, or nil. It
	// sees the defaults of the rows above.
	Default func(metric string, v Values) any
	// Measured says that the default comes from the training items instead.
	Measured bool
	// Grid, if not nil, gives the values that a search tries, in order.
	Grid func(Sizes) []any
	// Format is the first model format that has it, if not 1.
	Format int
}

// Sizes are the least, median and greatest length of a set's items on each axis.
type Sizes struct {
	Least, Greatest []int
	Median          []float64
}

// Lookup returns the metric of that name, or else the zero Metric.
func Lookup(name string) Metric {
	if i := slices.IndexFunc(Metrics, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return Metrics[i]
	}
	return Metric{}
}

// Names returns the names of the metrics for which keep holds.
func Names(keep func(Metric) bool) (names []string) {
	for _, m := range Metrics {
		if keep(m) {
			names = append(names, m.Name)
		}
	}
	return names
}

// Grid returns the values that a search tries for the named parameter.
func Grid(parameter string, s Sizes) []any {
	return Parameters[slices.IndexFunc(Parameters, func(p Parameter) bool { return p.Name == parameter })].Grid(s)
}

// Uses reports whether the metric has a parameter of that name.
func (m Metric) Uses(parameter string) bool { return slices.Contains(m.Parameters, parameter) }

// Tunable returns what a search would pick, given a *model.Parameters.
func (m Metric) Tunable(parameters any) []string {
	v := Of(parameters)
	return slices.DeleteFunc(slices.Clone(m.Tuned), func(name string) bool {
		return v.Has(name) || name == "znorm" && v.Get("unsigned") == true // which implies it
	})
}

// ChooseClassifier returns the classifier to use, from the one that was asked
// for and the number of neighbours that are to vote. Either may be zero.
func (m Metric) ChooseClassifier(asked string, neighbors int) (string, error) {
	switch {
	case asked == "" && neighbors == 0:
		return cmp.Or(m.Classifier, NN), nil
	case asked == "" || asked == NN:
		return NN, nil
	case asked != Ridge:
		return "", fmt.Errorf("unknown classifier %q: the classifiers are %s and %s", asked, NN, Ridge)
	case !m.Kernel:
		return "", fmt.Errorf("the ridge classifier needs a distance that gives a kernel, and %s gives none: use the classifier %s, or one of %s",
			m.Name, NN, strings.Join(Names(func(m Metric) bool { return m.Kernel }), ", "))
	case neighbors != 0:
		return "", fmt.Errorf("the ridge classifier has no neighbours that vote: leave their number out, or use the classifier %s", NN)
	}
	return Ridge, nil
}

// Users lists the metrics that have the parameter.
func (p Parameter) Users() string {
	return strings.Join(Names(func(m Metric) bool { return m.Uses(p.Name) }), ", ")
}

// Usage returns the parameter's line of help.
func (p Parameter) Usage() string { return p.Users() + ": " + p.Help }

// Field returns a pointer to the parameter's field in a *model.Parameters.
func (p Parameter) Field(parameters any) any { return Of(parameters).field(p.Name).Addr().Interface() }

// Check refuses a chosen value that its metric would mistake for a default, or
// that cannot fit items with so many axes. 0 axes stands for any number.
func (p Parameter) Check(v Values, axes int) error {
	value, words := reflect.ValueOf(v.Get(p.Name)), strings.Split(p.Placeholder, "|")
	perAxis := p.Kind == Numbers || p.Kind == Lengths
	switch {
	case perAxis && value.Len() == 0:
		return fmt.Errorf("%s is an empty list: give one value, or one for each axis", p.Name)
	case perAxis && axes > 0 && value.Len() > 1 && value.Len() != axes:
		return fmt.Errorf("%s has %d values and resize has %d: give one %[1]s, or one for each axis", p.Name, value.Len(), axes)
	case p.Kind == Lengths && slices.Min(value.Interface().([]int)) < 1:
		return fmt.Errorf("%s is %v: each length must be 1 or more", p.Name, value)
	case p.Kind == Axes && slices.ContainsFunc(value.Interface().([]int), func(axis int) bool { return axis < 0 }):
		return fmt.Errorf("%s is %v: the axes are counted from 0", p.Name, value)
	case p.Kind == File && value.IsZero():
		return fmt.Errorf("%s is empty: it needs a shape, and a value for each position", p.Name)
	case p.Kind == Word && !slices.Contains(words, value.String()):
		return fmt.Errorf("unknown %s %q: use %s", p.Name, value.String(), strings.Join(words, " or "))
	case p.Range != "" && value.IsZero():
		return fmt.Errorf("%s is 0: it must be %s", p.Name, p.Range)
	}
	return nil
}

// Values reaches the fields of a model.Parameters by name. That type is public
// and lies above this package, which therefore knows it by reflection alone.
type Values struct{ fields reflect.Value }

// Of returns the values in a *model.Parameters.
func Of(parameters any) Values { return Values{reflect.ValueOf(parameters).Elem()} }

func (v Values) field(name string) reflect.Value {
	for field, value := range v.fields.Fields() {
		if strings.HasPrefix(field.Tag.Get("json"), name+",") {
			return value
		}
	}
	panic("catalog: model.Parameters has no field for " + name)
}

// Has reports whether a parameter has been chosen.
func (v Values) Has(name string) bool { return !v.field(name).IsNil() }

// Get returns a parameter's value, never a pointer to it, or nil.
func (v Values) Get(name string) any {
	if !v.Has(name) {
		return nil
	}
	return reflect.Indirect(v.field(name)).Interface()
}

// Set takes a value as Get returns it.
func (v Values) Set(name string, value any) {
	switch field := v.field(name); {
	case value == nil:
		field.SetZero()
	case field.Kind() == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		field.Elem().Set(reflect.ValueOf(value))
	default:
		field.Set(reflect.ValueOf(value))
	}
}
