package doctor

import (
	"fmt"
	"strings"
)

// Text lays out reports for a terminal, with the failures last, where they stay
// on the screen.
func Text(reports []Report) string {
	var passed, failed strings.Builder
	var names []string
	for _, report := range reports {
		out := &passed
		if !report.OK {
			out, names = &failed, append(names, report.Server)
		}
		fmt.Fprintln(out, report.Server)
		for _, step := range report.Steps {
			if step.Status == Skipped && step.Detail == "" {
				continue
			}
			fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("  %-7s  %-8s  %s", step.Status, step.Name, step.Detail), " "))
			if step.Fix != "" {
				fmt.Fprintf(out, "  %-7s  %-8s  %s\n", "", "fix:", step.Fix)
			}
		}
		fmt.Fprintln(out)
	}
	summary := fmt.Sprintf("%d of %d servers ready", len(reports)-len(names), len(reports))
	if len(names) > 0 {
		summary += "; failed: " + strings.Join(names, ", ")
	}
	return passed.String() + failed.String() + summary + "\n"
}
