package dataset_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/simdist/simdist/dataset"
)

// advice matches a flag that a message gives with its value, ready to be typed.
var advice = regexp.MustCompile(`--(header|decimal|items|labels|id|time|missing) ('[^']*'|\d+|(?:yes|no|point|comma|rows|columns|first|last|none)\b)`)

// followAdvice reads again with each flag that a refusal or a note advises. None may lead
// back to the message, and one must make the file readable.
func followAdvice(t *testing.T, message string, o options, sources []dataset.Source) {
	t.Helper()
	flags, works := advice.FindAllStringSubmatch(message, -1), false
	for _, flag := range flags {
		with, value := o, strings.Trim(flag[2], "'")
		if flag[1] == "missing" {
			with.Missing = []string{value}
		} else {
			*map[string]*string{
				"header": &with.Header, "decimal": &with.Decimal, "items": &with.Items, "labels": &with.Labels, "id": &with.ID, "time": &with.Time,
			}[flag[1]] = value
		}
		sets, err := dataset.Read[float64](t.Context(), with, sources...)
		if works = works || err == nil; err == nil && notes(sets[len(sets)-1]) == message || err != nil && err.Error() == message {
			t.Errorf("%s changes nothing: %s", flag[0], message)
		}
	}
	if flags != nil && !works {
		t.Errorf("none of this advice works: %s", message)
	}
}
