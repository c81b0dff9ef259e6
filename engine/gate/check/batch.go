package check

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"postern/engine/gate"
	"postern/engine/result"
)

// maxLine holds the longest command that postern accepts, even with every byte escaped.
const maxLine = 16 << 20

const remedy = `write one object a line, such as {"command": "uptime"}`

// Batch answers each line of JSON Lines with one line, in order, as soon as it is read. Fields that a line leaves
// out come from the defaults. A line that is not a request gets a denial, so that the answers line up with the
// input. Only blank lines at the very end get none.
func (c *Checker) Batch(ctx context.Context, defaults gate.Request, in io.Reader, out io.Writer) error {
	number, blanks := 0, 0
	return EachLine(in, func(line []byte) error {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			blanks++
			return nil
		}
		for ; blanks > 0; blanks-- {
			if err := invalid(fmt.Sprintf("line %d is blank; %s", number-blanks, remedy)).WriteJSON(out); err != nil {
				return err
			}
		}
		request, err := parseLine(line, defaults)
		if err != nil {
			return invalid(fmt.Sprintf("line %d %v", number, err)).WriteJSON(out)
		}
		answer := c.Answer(ctx, request)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return answer.WriteJSON(out)
	})
}

// WriteJSON writes the answer as one line.
func (a Answer) WriteJSON(out io.Writer) error {
	_, err := out.Write(append(result.Encode(a), '\n'))
	return err
}

// EachLine visits the lines of a text, in the encoding that its byte order mark names or else UTF-8. A line over
// the limit is cut just past it.
func EachLine(in io.Reader, visit func(line []byte) error) error {
	reader := bufio.NewReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	var line []byte
	for {
		piece, more, err := reader.ReadLine()
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(line) <= maxLine {
			line = append(line, piece...)
		}
		if !more {
			if err := visit(line); err != nil {
				return err
			}
			line = line[:0]
		}
	}
}

func parseLine(line []byte, defaults gate.Request) (gate.Request, error) {
	request := defaults
	request.Env = slices.Clone(defaults.Env)
	if len(line) > maxLine {
		return request, fmt.Errorf("is longer than %d MiB; a command may have 1 MiB", maxLine>>20)
	}
	err := json.Unmarshal(line, &request)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return request, fmt.Errorf("has a %s for %s; sudo is true or false, env a list, and the rest are strings",
			mistyped.Value, mistyped.Field)
	} else if ok {
		return request, errors.New("is not a JSON object; " + remedy)
	} else if err != nil {
		return request, fmt.Errorf("is not valid JSON (%w); %s", err, remedy)
	}
	if request.Command == "" {
		return request, errors.New("has no command; " + remedy)
	}
	return request, nil
}
