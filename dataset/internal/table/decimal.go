package table

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// settleDecimal checks the first reading of the columns, which took every lone
// point or comma for a decimal mark. Only a number like 1,234 can be wrong: the
// other numbers then show which mark is which, or the user must say.
func (t *Table) settleDecimal(columns []int) error {
	if t.Decimal != 0 {
		return nil
	}
	var all cell.Forms
	for _, column := range columns {
		all |= t.columns[column].forms
	}
	has := func(forms cell.Forms, mark byte) bool { return all&forms.With(mark) != 0 }
	const proof = cell.Point | cell.GroupedPoint
	for _, mark := range []byte{',', '.'} {
		switch other := cell.Other(mark); {
		case !has(cell.MaybePoint, mark), has(proof, mark) && !has(proof, other):
		case has(cell.GroupedPoint, other) && !has(proof, mark):
			t.Decimal = other
			return t.readBody(context.Background())
		default:
			if err := t.doubt(columns, mark, has(proof|cell.MaybePoint, other)); err != nil {
				return err
			}
		}
	}
	return nil
}

// doubt refuses or notes numbers in which mark may just as well group thousands.
func (t *Table) doubt(columns []int, mark byte, contested bool) error {
	separator, doubtful := t.body.separator, cell.MaybePoint.With(mark)
	if mark == '.' && separator != ';' && !contested {
		return nil // nothing hints at a locale that groups with points
	}
	suspect, refuse := noColumn, contested || mark == separator
	for _, column := range columns {
		// Three fixed decimals would leave no integers beside them.
		forms := t.columns[column].forms
		if mixed := forms&cell.Integer != 0; forms&doubtful != 0 && (suspect == noColumn || mixed && !refuse) {
			suspect, refuse = column, refuse || mixed
		}
	}
	if !refuse && mark == '.' {
		return nil
	}
	text, line := t.find(suspect, func(text string) bool {
		_, form := cell.Number(text, 0)
		return form == doubtful
	})
	if !refuse {
		t.notef("the comma in %s on line %d is taken for a decimal mark; use --decimal point if it marks thousands", cell.Quote(text), line)
		return nil
	}
	return fmt.Errorf("line %d, column %s: the %q in %s may mark decimals or thousands: give the decimal mark with --decimal point or --decimal comma",
		line, t.name(suspect), mark, cell.Quote(text))
}

// noteIntegerPairs notes two bare columns that could be one with decimal commas.
func (t *Table) noteIntegerPairs() {
	if t.Decimal != 0 || t.body.separator != ',' || t.header == namedHeader || len(t.columns) != 2 || t.isIndex(0) {
		return
	}
	for _, c := range t.columns {
		if c.forms != cell.Integer {
			return
		}
	}
	t.notef("read as two columns of integers; use --decimal comma if it is one column with decimal commas")
}
