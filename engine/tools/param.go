package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Type is a parameter's JSON Schema type.
type Type string

// The types. A List holds strings, and numbers are never negative.
const (
	String  Type = "string"
	Boolean Type = "boolean"
	Integer Type = "integer"
	Number  Type = "number"
	List    Type = "array"
)

// MaxText bounds a Piped argument on the command line, as the message limit does over MCP.
const MaxText = 32 << 20

const (
	// longestShort is for a name, a pattern or a remark, of which no real one is longer than a path may be.
	longestShort = 4096
	// longestList is as JSON. It is checked first, since each item takes many times its size once it is decoded.
	longestList = 2 << 20
)

// Param is one argument of a tool.
type Param struct {
	Name     string
	Type     Type
	Help     string
	Enum     []string
	Required bool
	Piped    bool // the CLI reads it from stdin when it is "-"

	plain bool  // its name says enough, so the schema leaves its help out
	short bool  // it may have longestShort bytes
	field []int // in the tool's argument struct
}

// Flag is the parameter's name on the command line.
func (p Param) Flag() string { return strings.ReplaceAll(p.Name, "_", "-") }

// Values are a call's arguments by name. Each has the Go type of its field in the
// tool's argument struct; an empty one is absent.
type Values map[string]any

// WantsJSON reports whether the caller asked for the JSON form.
func (v Values) WantsJSON() bool { return v["json"] == true }

func paramsOf(args reflect.Type) (params []Param) {
	types := map[reflect.Kind]Type{
		reflect.String: String, reflect.Bool: Boolean, reflect.Int: Integer, reflect.Float64: Number, reflect.Slice: List,
	}
	for _, field := range reflect.VisibleFields(args) {
		if !field.Anonymous {
			params = append(params, Param{
				Name: field.Tag.Get("json"), Type: types[field.Type.Kind()], Help: field.Tag.Get("help"),
				Enum: strings.Fields(field.Tag.Get("enum")), Required: field.Tag.Get("required") != "",
				Piped: field.Tag.Get("piped") != "", plain: field.Tag.Get("plain") != "", short: field.Tag.Get("short") != "",
				field: field.Index,
			})
		}
	}
	return params
}

// Parse checks a call's arguments and reports every fault at once. Models send
// numbers, booleans and lists as strings, and fill unused options with empty
// values, so it accepts those wherever the meaning is plain. Even with an error,
// the values hold whatever was understood.
func (t Tool) Parse(arguments json.RawMessage) (Values, error) {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return nil, fmt.Errorf("the arguments of %s must be a JSON object", t.Name)
	}
	values := Values{}
	var faults []error
	for _, param := range t.Params {
		raw := given[param.Name]
		delete(given, param.Name)
		value, err := param.coerce(raw)
		switch {
		case err != nil:
			faults = append(faults, fmt.Errorf("%s must be %w, not %.60s", param.Name, err, raw))
		case value != nil:
			values[param.Name] = value
		case param.Required:
			faults = append(faults, fmt.Errorf("%s needs %s: %s", t.Name, param.Name, param.Help))
		}
	}
	// An ignored argument could be a misspelt dry_run.
	maps.DeleteFunc(given, func(_ string, raw json.RawMessage) bool { return isEmpty(raw) || string(raw) == "false" })
	if len(given) > 0 {
		var known []string
		for _, param := range t.Params {
			known = append(known, param.Name)
		}
		faults = append(faults, fmt.Errorf("%s has no argument %.200q; it takes %s",
			t.Name, strings.Join(slices.Sorted(maps.Keys(given)), ", "), strings.Join(known, ", ")))
	}
	return values, errors.Join(faults...)
}

func isEmpty(raw json.RawMessage) bool {
	return len(raw) <= len("null") && slices.Contains([]string{"", "null", `""`, "[]", "{}"}, string(raw))
}

// coerce returns nil for an absent value. Its error says what was expected.
func (p Param) coerce(raw json.RawMessage) (any, error) {
	if isEmpty(raw) {
		return nil, nil
	}
	if p.Type == List {
		return coerceList(raw)
	}
	text, scalar := scalarText(raw)
	word := strings.ToLower(strings.TrimSpace(text))
	switch {
	case p.Type == String && len(p.Enum) > 0:
		if !slices.Contains(p.Enum, word) {
			return nil, errors.New("one of " + strings.Join(p.Enum, ", "))
		}
		return word, nil
	case p.short && len(text) > longestShort:
		return nil, fmt.Errorf("at most %d bytes", longestShort)
	case p.Type == String && scalar:
		return text, nil
	case p.Name == "server" && raw[0] == '[':
		names, err := coerceList(raw)
		if list, ok := names.([]string); ok {
			return strings.Join(list, ","), nil
		}
		return nil, err
	case p.Type == String:
		return nil, errors.New("a string")
	case p.Type == Boolean:
		yes, err := strconv.ParseBool(word)
		if err != nil {
			return nil, errors.New("true or false")
		}
		if !yes {
			return nil, nil
		}
		return true, nil
	}
	return coerceNumber(word, p.Type)
}

func coerceNumber(word string, kind Type) (any, error) {
	number, err := strconv.ParseFloat(word, 64)
	inRange := err == nil && number >= 0 && number <= math.MaxInt32
	switch {
	case kind == Integer && (!inRange || number != math.Trunc(number)):
		return nil, fmt.Errorf("a whole number from 0 to %d", math.MaxInt32)
	case !inRange:
		return nil, fmt.Errorf("a number from 0 to %d", math.MaxInt32)
	case number == 0:
		return nil, nil
	case kind == Integer:
		return int(number), nil
	}
	return number, nil
}

// coerceList takes a list, a list written out in a string, or a single item.
func coerceList(raw json.RawMessage) (any, error) {
	if len(raw) > longestList {
		return nil, fmt.Errorf("a list of at most %d MiB", longestList>>20)
	}
	var items []json.RawMessage
	if text, scalar := scalarText(raw); scalar {
		if !strings.HasPrefix(strings.TrimSpace(text), "[") || json.Unmarshal([]byte(text), &items) != nil {
			return []string{text}, nil //nolint:nilerr // what is no list is one item
		}
	} else if json.Unmarshal(raw, &items) != nil {
		return nil, errors.New("a list of strings")
	}
	if len(items) == 0 {
		return nil, nil
	}
	list := make([]string, len(items))
	for i, item := range items {
		var scalar bool
		if list[i], scalar = scalarText(item); !scalar {
			return nil, errors.New("a list of strings")
		}
	}
	return list, nil
}

// scalarText is a string's content, or a number or boolean as written.
func scalarText(raw json.RawMessage) (text string, scalar bool) {
	switch raw[0] {
	case '"':
		err := json.Unmarshal(raw, &text)
		return text, err == nil
	case '[', '{', 'n':
		return "", false
	}
	return string(raw), true
}
