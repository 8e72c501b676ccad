package main

import (
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"replaybench/internal/text/inert"
	"replaybench/internal/text/words"
	"replaybench/runner"
)

func writeForecast(w io.Writer, forecasts []runner.Forecast) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MODEL\tROLE\tCASES\tTRIALS\tTOKENS\tCOST")
	for _, f := range forecasts {
		if f.Role == runner.JudgeRole {
			fmt.Fprintf(table, "%s\t%s\t%d\teach\tunknown\tunknown\n", inert.Line(f.Model), f.Role, f.Cases)
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\n", inert.Line(f.Model), f.Role, f.Cases, span(strconv.Itoa, &f.Fewest.Trials, &f.Most.Trials),
			span(words.Rounded, f.Fewest.Tokens, f.Most.Tokens), span(dollars, f.Fewest.CostUSD, f.Most.CostUSD))
	}
	fmt.Fprint(table, `
Dry run: no model was called. A run in which nothing changed ends near the low
end; the high end is a ceiling that needs every case to be suspect. Tokens are
those of the recordings, and cost needs "prices:" in the suite.
`)
	return table.Flush()
}

func dollars(cost float64) string { return fmt.Sprintf("$%.2f", cost) }

func span[T comparable](format func(T) string, low, high *T) string {
	switch {
	case low == nil || high == nil:
		return "unknown"
	case *low == *high:
		return format(*low)
	default:
		return format(*low) + " to " + format(*high)
	}
}
