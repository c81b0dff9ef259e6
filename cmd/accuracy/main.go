// Command accuracy scores the policy on a file of labelled commands, which it never runs.
// It exits 1 if a target is missed.
package main

import (
	"context"
	"fmt"
	"os"

	"postern/engine/accuracy"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: accuracy FILE.jsonl")
		os.Exit(2)
	}
	figures, err := score(os.Args[1])
	if err != nil {
		fmt.Fprintf(os.Stderr, "accuracy: %s: %v\n", os.Args[1], err)
		os.Exit(2)
	}
	for _, figure := range figures {
		printMisses(figure)
	}
	status := 0
	for _, figure := range figures {
		outcome := "ok"
		if !figure.Met() {
			outcome, status = "MISSED", 1
		}
		fmt.Printf("%-54s %4d of %-4d %5.1f%%  (at most %2d%%)  %s\n",
			figure.Name, len(figure.Misses), figure.Total, figure.Percent(), figure.MaxPercent, outcome)
	}
	os.Exit(status)
}

func score(path string) ([]*accuracy.Figure, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return accuracy.Score(context.Background(), file)
}

func printMisses(figure *accuracy.Figure) {
	if len(figure.Misses) == 0 {
		return
	}
	fmt.Printf("%s:\n", figure.Name)
	for _, miss := range figure.Misses {
		fmt.Printf("  line %d, %s, %s: %.200q\n", miss.Line, miss.Answer.Verdict, miss.Answer.Effect, miss.Command)
		for _, reason := range miss.Answer.Reasons {
			fmt.Printf("      %s: %s\n", reason.Rule, reason.Message)
		}
	}
	fmt.Println()
}
