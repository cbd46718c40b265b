package dataset_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/dataset"
)

// flag matches one that a message gives with its value, and advice all that are to be typed together.
var (
	flag   = regexp.MustCompile(`--(header|decimal|items|labels|id|time|missing) ('[^']*'|\d+|(?:yes|no|point|comma|rows|columns|first|last|none)\b)`)
	advice = regexp.MustCompile(flag.String() + "(?: " + flag.String() + ")*")
)

// followAdvice reads again as a refusal or a note advises, and then as the next refusal
// does. No advice may lead back to its message, and some must make the file readable.
func followAdvice(t *testing.T, message string, o options, sources []dataset.Source) {
	t.Helper()
	if advice.MatchString(message) && !cures(t, message, o, sources, 3) {
		t.Errorf("none of this advice works: %s", message)
	}
}

func cures(t *testing.T, message string, o options, sources []dataset.Source, steps int) (cured bool) {
	t.Helper()
	for _, flags := range advice.FindAllString(message, -1) {
		with := withFlags(o, flags)
		sets, err := dataset.Read[float64](t.Context(), with, sources...)
		switch {
		case err == nil && notes(sets[len(sets)-1]) == message, err != nil && err.Error() == message:
			t.Errorf("%s changes nothing: %s", flags, message)
		case err == nil, steps > 1 && cures(t, err.Error(), with, sources, steps-1):
			cured = true
		}
	}
	return cured
}

func withFlags(o options, flags string) options {
	fields := map[string]*string{"header": &o.Header, "decimal": &o.Decimal, "items": &o.Items, "labels": &o.Labels, "id": &o.ID, "time": &o.Time}
	for _, f := range flag.FindAllStringSubmatch(flags, -1) {
		if value := strings.Trim(f[2], "'"); f[1] == "missing" {
			o.Missing = append(slices.Clip(o.Missing), value)
		} else {
			*fields[f[1]] = value
		}
	}
	return o
}
