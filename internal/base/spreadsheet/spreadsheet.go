// Package spreadsheet keeps users' text from running as a formula.
package spreadsheet

import (
	"strconv"
	"strings"
	"unicode"
)

// Text disarms a formula at the start of text, and after each character at
// which a spreadsheet in another locale would start a cell.
func Text(text string) string {
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "+-.0123456789e") == "" {
		return text // a label such as -1
	}
	var safe strings.Builder
	starting := true
	for _, r := range text {
		if starting && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		starting = strings.ContainsRune(";,\t\r\n", r) || starting && (r == '"' || r == ' ' || !unicode.IsPrint(r))
		safe.WriteRune(r)
	}
	return safe.String()
}
